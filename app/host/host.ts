import pLimit from 'p-limit'
import type { Input, Kith, Method, Output } from '../../core/api.ts'
import { Emitter, type KithEvent } from '../../core/base/events.ts'
import { SECOND } from '../../core/base/limits.ts'
import type { PostView } from '../../core/features/posts/views.ts'
import type { Town } from '../demo/town.ts'
import { attach } from './attach.ts'
import { serveProfile, type Profile, type ProfileOptions } from './profile.ts'
import { stoppedError, type Channel, type HostState } from './wire.ts'

/** A window that is hidden draws nothing, and the node must not wait for it for ever. */
const DRAWING_MS = SECOND

export interface HostOptions extends ProfileOptions {
  /** Left out, the demo town opens if the profile has no identity yet. */
  demo?: boolean
  /** How many people live in the demo town. */
  friends?: number
}

/** What a window talks to: the person's own profile, or the demo town in its place. */
export class Host implements Kith {
  readonly #options: HostOptions
  readonly #events = new Emitter<KithEvent>()
  readonly #inTurn = pLimit(1)
  /** Dialling and syncing would take the processor from the first screen, so they come after it. */
  readonly #drawn = Promise.withResolvers<void>()
  /** Once started it keeps running behind the demo, so that friends and commands still reach it. */
  #profile: Profile | undefined
  #town: Town | undefined
  #unsubscribe: (() => void) | undefined
  #stopped = false

  private constructor(options: HostOptions) {
    this.#options = options
  }

  static async start(options: HostOptions): Promise<Host> {
    const host = new Host(options)
    try {
      await host.setDemo(options.demo ?? false)
      if (options.demo === undefined && !(await host.state()).identity) await host.setDemo(true)
      setTimeout(() => host.drawn(), DRAWING_MS).unref()
      return host
    } catch (error) {
      await host.stop()
      throw error
    }
  }

  call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    const shown = this.#town?.visitor ?? this.#profile?.kith
    return shown ? shown.call(method, input) : Promise.reject(stoppedError())
  }

  subscribe(listener: (event: KithEvent) => void): () => void {
    return this.#events.on(listener)
  }

  drawn(): void {
    this.#drawn.resolve()
  }

  async joined(): Promise<void> {
    if (!this.#town) await this.#profile?.joined()
  }

  async state(): Promise<HostState> {
    const status = await this.#profile?.kith.call('status', {})
    return { demo: this.#town !== undefined, identity: status !== undefined && status.state !== 'empty' }
  }

  /** If the other side cannot start, the window stays where it was. */
  setDemo(demo: boolean): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#stopped) throw stoppedError()
      const { home, peers, listen, log, friends } = this.#options
      const own = { home, peers, listen, log, helps: 'friends' as const, holdUntil: this.#drawn.promise }
      const shown = demo
        ? (this.#town ??= await this.#openTown(friends)).visitor
        : (this.#profile ??= await serveProfile(own)).kith
      this.#unsubscribe?.()
      // The town's past is no news, and would otherwise fill the desktop with notifications.
      let live = !demo
      if (demo) this.#town?.ready.then(() => (live = true)).catch(() => undefined)
      this.#unsubscribe = shown.subscribe((event) => {
        if (live || event.type !== 'notice') this.#events.emit(event)
      })
      if (!demo) await this.#closeTown()
      this.#events.emit({ type: 'changed', topic: 'status' })
    })
  }

  stop(): Promise<void> {
    this.#stopped = true
    this.drawn()
    return this.#inTurn(async () => {
      const profile = this.#profile
      this.#profile = undefined
      this.#unsubscribe?.()
      await Promise.all([profile?.close(), this.#closeTown()])
    })
  }

  /** The town's feed, once all of its past has been played. Nothing outside the demo. */
  async townFeed(): Promise<PostView[] | undefined> {
    await this.#town?.ready
    return this.#town?.visitor.call('feed.list', {})
  }

  /** The window does not wait for the town to fill: its people and posts arrive while it is up. */
  async #openTown(friends: number | undefined): Promise<Town> {
    const { startTown } = await import('../demo/town.ts')
    return startTown({ friends, stream: true })
  }

  async #closeTown(): Promise<void> {
    const town = this.#town
    this.#town = undefined
    await town?.stop()
  }
}

/** A window may attach while its host is still starting. Its calls wait. */
export function attachWindow(channel: Channel, starting: Promise<Host>): void {
  const kith: Kith = {
    call: async (method, input) => (await starting).call(method, input),
    subscribe(listener) {
      const subscribed = starting.then((host) => host.subscribe(listener)).catch(() => undefined)
      return () => void subscribed.then((unsubscribe) => unsubscribe?.())
    },
  }
  attach(channel, kith, {
    drawn: async () => (await starting).drawn(),
    joined: async () => (await starting).joined(),
    state: async () => (await starting).state(),
    setDemo: async (demo) => (await starting).setDemo(demo === true),
  })
}
