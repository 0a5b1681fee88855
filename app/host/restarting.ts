import type { Input, Kith, Method, Output } from '../../core/api.ts'
import { Emitter, type KithEvent } from '../../core/base/events.ts'
import type { KithNode } from '../../core/node.ts'

type Start = (changes: KithNode['sequel']) => Promise<KithNode>

/** A node that is started anew when its account has to close, as after a lock or a rescue. Its callers notice only a pause. */
export class Restarting implements Kith {
  readonly #start: Start
  readonly #events = new Emitter<KithEvent>()
  #node: Promise<KithNode>
  #replaced: KithNode | undefined
  #isStopped = false

  constructor(first: KithNode, start: Start) {
    this.#start = start
    this.#node = Promise.resolve(this.#follow(first))
  }

  async call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    const node = await this.#node
    const output = await node.call(method, input)
    if (node.sequel && node !== this.#replaced && !this.#isStopped) {
      this.#replaced = node
      this.#node = node.stop().then(async () => this.#follow(await this.#start(node.sequel)))
      await this.#node
      this.#events.emit({ type: 'changed', topic: 'status' })
    }
    return output
  }

  subscribe(listener: (event: KithEvent) => void): () => void {
    return this.#events.on(listener)
  }

  async joined(): Promise<void> {
    await (
      await this.#node
    ).joined
  }

  async stop(): Promise<void> {
    this.#isStopped = true
    await (await this.#node.catch(() => undefined))?.stop()
  }

  #follow(node: KithNode): KithNode {
    node.subscribe((event) => this.#events.emit(event))
    return node
  }
}
