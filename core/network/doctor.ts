import { getNetConfig, isLoopback } from '@libp2p/utils'
import { LIMITS } from '../base/limits.ts'
import { has, isRelayed } from './address.ts'
import { ownSubnets } from './neighbourhood.ts'
import type { Network } from './network.ts'
import type { Finding, FindingCode, NetworkView, NextStep } from './views.ts'

const ADVICE: Record<FindingCode, Omit<Finding, 'code'>> = {
  'loopback-only': {
    level: 'warning',
    text: 'Kith talks only to this computer.',
    advice: 'Unset KITH_LOOPBACK to reach other computers.',
  },
  'no-network': {
    level: 'problem',
    text: 'This computer is not on any network.',
    advice: 'Connect it to Wi-Fi or a cable. Kith catches up by itself.',
  },
  'no-peers-known': {
    level: 'problem',
    text: 'Kith does not know any other node yet.',
    advice: "Accept a friend's invite, or connect to the address of a node that is running.",
  },
  'peers-away': {
    level: 'problem',
    text: 'None of the nodes that Kith knows is answering.',
    advice: 'Ask a friend to open Kith, or to send a new invite: it carries fresh addresses.',
  },
  'few-peers': {
    level: 'warning',
    text: 'Few nodes are connected, so your posts can be read only while one of them, or you, is online.',
    advice: 'Leave "kith serve" running on a computer that stays on.',
  },
  connected: {
    level: 'good',
    text: 'Enough nodes are connected to keep your posts while you are away.',
    advice: null,
  },
  reachable: {
    level: 'good',
    text: 'Nodes outside your network have reached this one directly.',
    advice: null,
  },
  'public-address': { level: 'good', text: 'This computer has a public address of its own.', advice: null },
  ipv6: {
    level: 'good',
    text: 'This computer has an IPv6 address, which others can use if they have IPv6 and no firewall stops them.',
    advice: null,
  },
  mapped: {
    level: 'good',
    text: "Your router passes Kith's port on, as Kith asked it to by UPnP.",
    advice: null,
  },
  forwarded: { level: 'good', text: 'Kith tells others of a forwarded port.', advice: null },
  relayed: {
    level: 'good',
    text: 'Others can reach this node through another Kith node, which cannot read what it passes on.',
    advice: null,
  },
  'public-relay': {
    level: 'good',
    text: 'Others can reach this node through a relay of the public network, and then link directly if the routers allow.',
    advice: null,
  },
  unconfirmed: {
    level: 'warning',
    text: 'No node outside your network has reached this one, and it has no relay.',
    advice:
      'The public network, a forwarded port, or any Kith node that has a public address would each mend that.',
  },
  findable: {
    level: 'good',
    text: 'Friends can look this node up on the public network, whatever its address is.',
    advice: null,
  },
  'public-away': {
    level: 'warning',
    text: 'The public network is not answering, or none of its relays has room. Kith keeps trying.',
    advice: null,
  },
  'text-only': {
    level: 'warning',
    text: 'Some nodes are reached only through a public relay, which carries text. Photos and files wait.',
    advice: 'One open port at either end is enough, and so is a Kith node that both can reach.',
  },
  failing: {
    level: 'problem',
    text: 'Something keeps failing.',
    advice: 'Kith goes on trying, ever more seldom.',
  },
  'no-forwarder': {
    level: 'warning',
    text: 'No second node can pass requests on, so a holder sees which comments and photos this one asks for.',
    advice: 'Two nodes in reach, both newer than 0.1.0, are enough to hide that.',
  },
  'not-running': {
    level: 'warning',
    text: 'Kith is not running on this profile, so nobody can reach it.',
    advice: 'Open the app, or run "kith serve".',
  },
  waiting: {
    level: 'warning',
    text: 'Some of your changes are only on this computer so far.',
    advice: 'They go out by themselves once a node with room is connected.',
  },
  'no-room': {
    level: 'problem',
    text: 'The nodes that answer have no room for some of what you sent, so it is only on this computer.',
    advice: 'Delete some large files, or ask a friend to give Kith more disk. It then goes out by itself.',
  },
  'budget-full': {
    level: 'warning',
    text: "The disk budget is used up, so this node refuses other people's new photos and files.",
    advice: 'Raise the budget if you can spare the room.',
  },
  'over-budget': {
    level: 'warning',
    text: 'This node holds more than its budget, because it promised to and no other node has taken that over yet.',
    advice: 'The room is freed by itself once a node with space is connected.',
  },
  'disk-low': { level: 'problem', text: 'The disk is almost full.', advice: 'Free some space.' },
  clock: {
    level: 'warning',
    text: "This computer's clock seems wrong: it differs from other computers', or from what it said before.",
    advice: "Check the date and time in the system's settings. If they are right, a friend's are not.",
  },
  rebuilt: {
    level: 'warning',
    text: 'network.db was damaged, and has been rebuilt from what could be read. Your account is unharmed.',
    advice: 'If this happens again, check the disk.',
  },
  'needs-newer': {
    level: 'warning',
    text: 'Some things that you were sent need a newer Kith.',
    advice: 'Update Kith. They are kept, and will then appear.',
  },
}

interface Circumstances {
  waiting: number
  failing: { title: string; error: string }[]
  outOfRoom: boolean
  needsNewer: number
  wasRebuilt: boolean
}

/** How others can get to this node. */
function reachCodes({ reach, meetings }: Network): (FindingCode | false)[] {
  const ways = reach.ways()
  const isOpen = ways.some((way) => reach.isUsable(way)) || reach.isConfirmed()
  return [
    reach.isConfirmed() && 'reachable',
    !isOpen && 'unconfirmed',
    ...new Set(ways.map(({ kind }) => kind !== 'local' && kind)),
    meetings.state === 'findable' && 'findable',
    meetings.state === 'failing' && 'public-away',
  ]
}

function nextStep({ access }: Network, codes: FindingCode[]): NextStep | null {
  const finds = (code: FindingCode): boolean => codes.includes(code)
  if (finds('no-network') || finds('not-running')) return null
  if (finds('text-only')) return 'forward'
  if (access.available && !access.on && (finds('unconfirmed') || finds('peers-away'))) return 'public'
  if (finds('unconfirmed') && finds('public-away')) return 'forward'
  if (finds('no-peers-known')) return 'invite'
  return finds('peers-away') ? 'connect' : null
}

function links(network: Network): NetworkView['links'] {
  const { connections, routing } = network
  const textOnly = network.textOnlyPeers()
  return connections.peers().flatMap((peer) => {
    const [best] = connections.to(peer)
    if (!best || !routing.isConnected(peer)) return []
    const kinds = {
      local: 'local',
      direct: 'direct',
      punched: 'direct',
      relayed: 'relayed',
      narrow: 'relayed',
    } as const
    const kind = kinds[connections.kindOf(best)]
    return { peer, address: String(best.remoteAddr), kind, textOnly: textOnly.includes(peer) }
  })
}

function forwarding({ reach, loopback }: Network): NetworkView['forwarding'] {
  if (loopback || reach.port === undefined) return null
  const hosts = reach
    .ways()
    .filter(
      ({ kind, address }) =>
        kind === 'local' && has(address, 'ip4') && !isRelayed(address) && !isLoopback(address),
    )
    .map(({ address }) => getNetConfig(address).host)
  // Docker and VPNs keep away from the range that home routers use.
  const host = hosts.find((each) => each.startsWith('192.168.')) ?? hosts[0] ?? null
  return { host, port: reach.port, publicIp: reach.outsideIp ?? null, announced: reach.forwarded }
}

/** What is wrong with this node's connection, and what to do about it. */
export function examine(
  network: Network,
  { waiting, failing, outOfRoom, needsNewer, wasRebuilt }: Circumstances,
): NetworkView {
  const { loopback, routing, book, reach, budget, held } = network
  const [peers, used] = [routing.connectedCount, held.usage().bytes]
  const listening = reach.port !== undefined
  const isDiskLow = budget.freeDisk() < LIMITS.diskLeftBytes.media + Math.max(...LIMITS.blockSizes)
  const alone = book.isEmpty ? 'no-peers-known' : 'peers-away'
  const found: (FindingCode | false)[] = [
    loopback ? 'loopback-only' : ownSubnets().length === 0 && 'no-network',
    peers === 0 ? alone : peers < LIMITS.enoughPeers ? 'few-peers' : 'connected',
    ...(!listening ? ['not-running' as const] : loopback ? [] : reachCodes(network)),
    network.textOnlyPeers().length > 0 && 'text-only',
    peers > 0 && !network.sealed && 'no-forwarder',
    waiting > 0 && 'waiting',
    outOfRoom && peers > 0 && 'no-room',
    isDiskLow ? 'disk-low' : held.isFull({ media: true }) && 'budget-full',
    held.excess > 0 && 'over-budget',
    network.time.errorMs !== 0 && 'clock',
    wasRebuilt && 'rebuilt',
    needsNewer > 0 && 'needs-newer',
  ]
  const codes = found.filter((code) => code !== false)
  return {
    findings: [
      ...codes.map((code) => ({ code, ...ADVICE[code] })),
      ...failing.map(({ title, error }) => ({
        code: 'failing' as const,
        ...ADVICE.failing,
        text: `${title} keeps failing. ${error}`,
      })),
    ],
    next: nextStep(network, codes),
    addresses: listening ? reach.ownAddresses() : [],
    links: links(network),
    forwarding: forwarding(network),
    budget: { bytes: budget.bytes, held: used },
  }
}
