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
  /** What the last start was given, if it failed. The next call tries it again. */
  #owed: KithNode['sequel']
  #isStopped = false

  constructor(first: KithNode, start: Start) {
    this.#start = start
    this.#node = Promise.resolve(this.#follow(first))
  }

  async call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    if (this.#owed && !this.#isStopped) this.#restart(Promise.resolve(), this.#owed)
    const node = await this.#node
    const output = await node.call(method, input)
    if (node.sequel && node !== this.#replaced && !this.#isStopped) {
      this.#replaced = node
      this.#restart(node.stop(), node.sequel)
    }
    // The call has done its work, and its answer may be a new phrase. A failed start is for the next call to report.
    if (node === this.#replaced) await this.#node.catch(() => undefined)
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

  #restart(stopped: Promise<void>, changes: KithNode['sequel']): void {
    this.#owed = undefined
    this.#node = stopped.then(async () => this.#follow(await this.#start(changes)))
    this.#node.then(
      () => this.#events.emit({ type: 'changed', topic: 'status' }),
      () => (this.#owed = changes),
    )
  }

  #follow(node: KithNode): KithNode {
    node.subscribe((event) => this.#events.emit(event))
    return node
  }
}
