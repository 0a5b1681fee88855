import type { FindingCode } from '../../../core/network/views.ts'
import { t } from '../lib/i18n.ts'

/** The node's findings in the window's own words, which can be translated. */
export const FINDINGS: Record<FindingCode, string> = {
  'loopback-only': t('Kith talks only to this computer, because it was started that way.'),
  'no-network': t('This computer is not on any network. Connect it, and Kith catches up by itself.'),
  'no-peers-known': t(
    'Kith does not know any other device yet. Accept a friend’s invite, or paste one below.',
  ),
  'peers-away': t(
    'None of the devices that Kith knows is answering. Ask a friend to open Kith, or to send a new invite.',
  ),
  'few-peers': t(
    'Few devices are connected, so your posts can be read only while one of them, or yours, is on. Leaving Kith running somewhere helps everyone.',
  ),
  connected: t('Enough devices are connected to keep your posts while you are away.'),
  reachable: t('Devices outside your own network have reached this one directly.'),
  'public-address': t('This device has a public address of its own.'),
  ipv6: t(
    'This device has an IPv6 address. Friends can use it if they have one too and your router lets them in.',
  ),
  mapped: t('Your router lets friends in, as Kith asked it to (UPnP).'),
  forwarded: t('Kith tells friends of a forwarded port.'),
  relayed: t('Friends can reach this device through another one, which cannot read what it passes on.'),
  'public-relay': t(
    'Friends can reach this device through the public network, and then directly if the routers allow.',
  ),
  unconfirmed: t('As far as Kith can tell, nobody outside your own network can reach this device.'),
  findable: t('Friends can find this device even when its address has changed.'),
  'public-away': t('The public network is not answering. Kith keeps trying.'),
  'text-only': t(
    'Some devices are reached only through the public network, which carries text but no photos or files. Those wait until one of you forwards a port, or connects to a device that both can reach.',
  ),
  'no-forwarder': t(
    'So few devices are in reach that the one which keeps comments and photos can see which of them you open, though not what they say.',
  ),
  failing: t('Something of yours keeps failing to go out. Home says what, and why.'),
  'not-running': t('Kith is not listening, so nobody can reach this device.'),
  waiting: t('Some of your changes are only on this device so far. They go out by themselves.'),
  'no-room': t(
    'The devices in reach have no room for some of what you sent. The Storage page says what helps.',
  ),
  'budget-full': t(
    'The room that you give to others is used up. Raise it on the Storage page if you can spare more.',
  ),
  'over-budget': t('This device keeps more than the room that you give, until another has taken that over.'),
  clock: t(
    'This computer’s date or time seems wrong. Check them in its settings. If they are right, a friend’s are not.',
  ),
  rebuilt: t(
    'Part of what this device keeps for others was damaged, and Kith has mended it. If that happens again, check the disk.',
  ),
  'needs-newer': t('Some things that you were sent need a newer Kith. They are kept until you update.'),
  'disk-low': t('The disk is almost full. Free some space.'),
}
