/** How others get to a device. `relayed` is through a Kith node. `local` works only on one private network. */
export type WayKind =
  'public-address' | 'ipv6' | 'mapped' | 'forwarded' | 'relayed' | 'public-relay' | 'local'

export type FindingCode =
  | 'loopback-only'
  | 'no-network'
  | 'no-peers-known'
  | 'peers-away'
  | 'few-peers'
  | 'connected'
  | 'reachable'
  | Exclude<WayKind, 'local'>
  | 'unconfirmed'
  | 'findable'
  | 'public-away'
  | 'text-only'
  | 'no-forwarder'
  | 'not-running'
  | 'waiting'
  | 'failing'
  | 'no-room'
  | 'budget-full'
  | 'over-budget'
  | 'disk-low'
  | 'clock'
  | 'rebuilt'
  | 'needs-newer'

export interface Finding {
  code: FindingCode
  level: 'good' | 'warning' | 'problem'
  text: string
  advice: string | null
}

/** Switch the public network on, forward a port, invite a friend, or connect with a fresh invite. */
export type NextStep = 'public' | 'forward' | 'invite' | 'connect'

export interface PublicView {
  /** Whether this profile uses the public libp2p network. */
  public: boolean
  /** The person has not been asked yet, and the answer would matter. */
  undecided: boolean
  /** False under KITH_LOOPBACK. */
  available: boolean
}

export interface NetworkView {
  findings: Finding[]
  /** The one thing that would help most, if anything needs help. */
  next: NextStep | null
  /** What to give someone who wants to connect to this node, the most widely usable first. */
  addresses: string[]
  /**
   * The best link to each Kith node. `local` is on this computer or its own network. `textOnly` is through a relay
   * that allows too little for photos and files.
   */
  links: { peer: string; address: string; kind: 'local' | 'direct' | 'relayed'; textOnly: boolean }[]
  /** Where a router must send a forwarded port, our public IP address if known, and what has been announced. */
  forwarding: { host: string | null; port: number; publicIp: string | null; announced: string | null } | null
  budget: { bytes: number; held: number }
}

export interface InviteReach {
  /** Someone on another network could use it now. Under KITH_LOOPBACK, it names an address. */
  reachable: boolean
  /**
   * `any-time` also names another node that is running. `while-open` needs this device. `unproven` has only an address
   * that the router probably closes. `nearby` works on this network, or for someone who already shares a peer.
   */
  reach: 'any-time' | 'while-open' | 'unproven' | 'nearby'
  /** It works only for someone who has agreed to the public network too. */
  needsPublic: boolean
}
