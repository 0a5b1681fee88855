import type { Emitter } from '../base/events.ts'
import type * as Forward from './forwarding/wire.ts'
import type { Peer } from './holders.ts'
import type { Routing } from './routing.ts'
import type { Reply, Request } from './wire.ts'

/** The requests of one protocol, to any peer. */
export interface Requests<Asked, Answered> {
  /** Dials if it must. `replyBytes` is how much room a relay must have left for the answer. */
  send(peer: Peer, request: Asked, replyBytes?: number): Promise<Answered>
  /** How long `peer` has owed us a reply without sending any. */
  silenceMs(peer: Peer): number
}

export type OnUnasked<Answered> = (peer: Peer, reply: Answered) => void

/** How a node's requests get to its peers: over libp2p, or within the light simulator. */
export interface Transport {
  readonly self: Peer
  readonly routing: Routing
  /** A peer that has connected says which protocols it speaks. */
  readonly identified: Emitter<{ peer: Peer; protocols: string[] }>
  /** A peer's last link has closed, whether or not it was a holder. */
  readonly disconnected: Emitter<Peer>
  /** A peer that was already connected now has a better kind of link. */
  readonly improved: Emitter<Peer>
  /** A peer is still connected, but a link that may have carried our watches has closed. */
  readonly thinned: Emitter<Peer>
  records(onUnasked: OnUnasked<Reply>): Requests<Request, Reply>
  /** These look a peer up if its address is not known, and refuse a narrow link. */
  forwarding(onUnasked: OnUnasked<Forward.Reply>): Requests<Forward.Request, Forward.Reply>
  /** Resolves to whether the link is narrow. Rejects if the peer cannot be reached. */
  connect(peer: Peer): Promise<boolean>
  /** Whether the only way to a connected peer is a relay that allows too little for a photo. */
  isNarrow(peer: Peer): boolean
  rangeOf(peer: Peer): string
  /** Resolves when the dials of joining that are under way now have ended. */
  joined(): Promise<void>
  /** Whether we dialled `peer`, could do so again as easily, and need the link for nothing but records. */
  canHangUp(peer: Peer): boolean
  hangUp(peer: Peer): void
}
