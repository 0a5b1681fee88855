import { start, stop, type PeerId, type Transport } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import type { Socket } from 'node:dgram'
import type { Clock } from '../base/clock.ts'
import { SECOND } from '../base/limits.ts'
import type { Connections } from './connections.ts'
import type { Peer } from './holders.ts'
import { withParts, type Components } from './peer.ts'
import { serveStun } from './stun.ts'

const PUNCH_MS = 20 * SECOND
const H_TCP = 2

/** Makes a WebRTC link through two routers, arranged over the relayed link that the two already have. */
export class Puncher {
  readonly #components: Components
  readonly #connections: Connections
  readonly #clock: Clock
  readonly #publicIp: () => string | undefined
  readonly #stopping = new AbortController()
  #loaded: Promise<{ transport: Transport; stun: Socket }> | undefined

  constructor(
    components: Components,
    connections: Connections,
    clock: Clock,
    publicIp: () => string | undefined,
  ) {
    this.#components = components
    this.#connections = connections
    this.#clock = clock
    this.#publicIp = publicIp
  }

  /** From now on others can punch to us. */
  async listen(): Promise<void> {
    await start((await this.#load()).transport)
  }

  async punch(peer: Peer): Promise<void> {
    const { transport } = await this.#load()
    const signal = this.#clock.timeout(PUNCH_MS, this.#stopping.signal)
    await transport.dial(multiaddr(`/webrtc/p2p/${peer}`), { signal, upgrader: this.#components.upgrader })
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    const loaded = await this.#loaded?.catch(() => undefined)
    await stop(loaded?.transport)
    loaded?.stun.close()
  }

  /** WebRTC is slow to load, and a node that lives for one command seldom needs it. */
  #load(): Promise<{ transport: Transport; stun: Socket }> {
    this.#stopping.signal.throwIfAborted()
    return (this.#loaded ??= import('@libp2p/webrtc').then(async ({ webRTC }) => {
      // SCTP waits only 200 ms for an acknowledgement. Over a long distance, one that was held back looks like a loss.
      // The default congestion control then takes half a minute to regain its speed, and H-TCP a few seconds.
      ;(await import('node-datachannel')).setSctpSettings({
        delayedSackTime: 1,
        congestionControlModule: H_TCP,
      })
      const stun = await serveStun(this.#publicIp)
      // Without a list of its own, the transport asks Google and three others.
      const rtcConfiguration = { iceServers: [{ urls: `stun:127.0.0.1:${stun.address().port}` }] }
      const connectionManager = { getConnections: (peer: PeerId) => this.#connections.to(String(peer)) }
      return {
        transport: webRTC({ rtcConfiguration })(withParts(this.#components, { connectionManager })),
        stun,
      }
    }))
  }
}
