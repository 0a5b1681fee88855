/** Which secrets an account is announced under on the public network, and which it looks up there. */
import { derive } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import type { MeetingSecrets } from '../../network/public/meetings.ts'
import type { Services } from './module.ts'

/** The window makes a new invite each time that its dialog opens, so only the newest are announced. */
const MOST_LINKS = 8

/** `keep` is the secret of a person's list of records to keep alive. Only friends have it: each unfriending changes it. */
const friendsSecret = (keep: Uint8Array): Uint8Array => derive(keep, 'meeting-friends')

const ownDevicesSecret = ({ vaultKey }: Identity): Uint8Array => derive(vaultKey, 'meeting-own-devices')

/** Where someone who has only their phrase may find a device that holds their records. */
export function restoreSecrets(identity: Identity): Uint8Array[] {
  const points = Array.from({ length: LIMITS.restorePoints }, (_, number) => identity.restorePoint(number))
  return [ownDevicesSecret(identity), ...points]
}

export class Secrets extends Part<Services> implements MeetingSecrets {
  constructor(services: Services) {
    super(services)
    const { network, keyring, store, invites, groupJoining, audiences } = services
    network.meetings.secrets = this
    const changed = (): void => network.meetings.secretsChanged()
    keyring.introduced.on(({ person, restore }) => {
      if (restore && store.run('INSERT OR IGNORE INTO restore_points VALUES (?, ?)', person, restore))
        changed()
    })
    for (const source of [invites.linksChanged, groupJoining.linksChanged, audiences.roster.unfriended])
      source.on(changed)
  }

  announced(): Uint8Array[] {
    const { identity, audiences, invites, groupJoining } = this.services
    const points = this.#ofFriends<{ secret: Uint8Array }>('SELECT person, secret FROM restore_points')
    return [
      friendsSecret(identity.keeping(audiences.roster.unfriendings).secret),
      ownDevicesSecret(identity),
      ...invites.openSecrets().slice(0, MOST_LINKS),
      ...groupJoining.openSecrets().slice(0, MOST_LINKS),
      ...points.map(({ secret }) => secret),
    ]
  }

  awaited(): Uint8Array[] {
    return [...this.services.invites.awaitedSecrets(), ...this.services.groupJoining.awaitedSecrets()]
  }

  /** The secrets of our other devices, and of the friends to whom we are not connected. */
  absent(): Uint8Array[] {
    const { identity, network } = this.services
    const friends = this.#ofFriends<{ secret: Uint8Array; peer: string }>(
      'SELECT person, secret, peer FROM kept_lists',
    )
    const away = friends.filter(({ peer }) => !network.isConnected(peer))
    return [ownDevicesSecret(identity), ...away.map(({ secret }) => friendsSecret(secret))]
  }

  #ofFriends<Row>(sql: string): Row[] {
    const { store, audiences } = this.services
    return store
      .all<Row & { person: PersonId }>(sql)
      .filter(({ person }) => audiences.roster.has('friends', person))
  }
}
