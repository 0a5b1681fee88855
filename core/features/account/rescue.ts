import pLimit from 'p-limit'
import { fromHex } from '../../base/bytes.ts'
import { batches } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { identityFrom, newPhrase, type Identity } from '../../identity/identity.ts'
import { conversationWith } from '../../spaces/conversation/conversations.ts'
import { claimOf, claimsOn, wordsOf } from '../successors/claim.ts'
import { EARLIER, LETTERS_AT_ONCE } from '../successors/earlier.ts'
import { saveDeparture, type Departure } from './arrival.ts'
import type { Services } from './module.ts'
import type { MoveView, RescuedView } from './views.ts'

/** Retires this identity, and prepares the profile to open as a new one. */
export class Rescue extends Part<Services> {
  readonly #inTurn = pLimit(1)

  /**
   * `without` are friends whom a thief may have added. The new phrase is saved first, so after a crash it simply runs
   * again and arrives at the same identity.
   */
  run(without: string[], sync: () => Promise<void>): Promise<RescuedView> {
    const {
      identity,
      self,
      store,
      people,
      friends,
      audiences,
      publisher,
      mail,
      belongings,
      records,
      vaultSync,
    } = this.services
    return this.#inTurn(async () => {
      await sync()
      const unwanted = without.map((who) => people.resolveFriend(who))
      const phrase = store.setting('successor') ?? newPhrase()
      store.durably(() => store.setSetting('successor', phrase))
      const next = identityFrom(phrase)
      const warnings = await this.#handOverGroups(next)
      store.durably(() => {
        for (const person of unwanted) friends.remove(person)
        mail.send(claimsOn(identity.id), claimOf(next, identity.id, self.name))
      })
      const replicas = await publisher.retire({ deleted: false })
      await this.services.media.adoptOwn()
      const unretired = await this.#unretired()
      const disused = [
        vaultSync.address,
        ...store.column<string>('SELECT address FROM key_files WHERE address NOT NULL'),
      ]
      const known = [...audiences.roster.members('friends'), ...audiences.roster.former('friends')]
      store.durably(() => {
        warnings.push(...belongings.pack(next.id))
        records.forget(disused, { own: true })
        saveDeparture(store, {
          former: identity.id,
          phrase,
          unretired,
          warnings,
          friends: known.flatMap((id) => this.#friend(id)),
        })
      })
      return { id: next.id, phrase, words: wordsOf(identity.id, next.id), replicas, warnings }
    })
  }

  /** `null` unless this identity has succeeded another. */
  view(): MoveView | null {
    const { identity, store, people, retirements, audiences } = this.services
    const former = retirements.ids().find((id) => retirements.of(id)?.to === identity.id)
    if (former === undefined) return null
    return {
      words: wordsOf(former, identity.id),
      waiting: people.views(audiences.roster.members('friends').filter((id) => people.isPending(id))),
      warnings: JSON.parse(store.setting('left-behind') ?? '[]') as string[],
      left: store.number('SELECT count(*) FROM belongings'),
    }
  }

  /** With another administrator, that one is asked. A group of ours alone has nobody to ask, so the old key passes it on. */
  async #handOverGroups({ id, agreer }: Identity): Promise<string[]> {
    const {
      identity,
      self,
      memberships,
      retirements,
      groups,
      groupBoard,
      groupAdmin,
      groupAdmins,
      groupRoll,
    } = this.services
    const warnings: string[] = []
    for (const { id: group, name } of groups.list()) {
      const others = groupBoard.of(group).filter((each) => each.id !== identity.id && each.id !== id)
      if (!memberships.administers(group) || others.length > 0) continue
      if (this.services.network.routing.connectedCount === 0 && groups.header(group).members > 1)
        throw new KithError(
          'unreachable',
          `Passing on the group ${quoted(name)} needs another device in reach. Ask a friend to open Kith. Nothing was changed.`,
        )
      try {
        if (retirements.own) throw new KithError('retired', 'The old identity had been retired already.')
        if (!(await groupRoll.seat(group, groups.header(group), id)))
          await groupAdmin.admit(group, [{ id, agreement: agreer.publicKey, name: self.name }])
        if (!groupBoard.has(group, id)) await groupAdmins.appoint(group, id, { anyway: true })
        await groupAdmins.depose(group, 'me')
      } catch (error) {
        // Retiring is urgent, and must not wait for a group.
        if (!(error instanceof KithError)) throw error
        warnings.push(
          `The group ${quoted(name)} could not be passed on, so start a new one. ${error.message}`,
        )
      }
    }
    return warnings
  }

  async #unretired(): Promise<PersonId[]> {
    const { identity, retirements, walls } = this.services
    const others = retirements.ids().filter((id) => id !== identity.id)
    const found = await Promise.all(others.map((id) => walls.checkRetired(id)))
    return others.filter((_, at) => found[at] === false)
  }

  #friend(id: PersonId): Departure['friends'] {
    const { identity, store, people, friendships, conversations } = this.services
    const agreement = friendships.table.get(id)?.agreement
    if (!agreement) return []
    const mine = [conversationWith(id), identity.id]
    const letters = store.column<string>(
      `SELECT id FROM messages WHERE space = ? AND author = ? UNION SELECT envelope FROM messages WHERE space = ? AND author = ?
       UNION SELECT note FROM message_reactions AS r JOIN messages ON id = message WHERE space = ? AND r.author = ?
       UNION SELECT id FROM earlier_conversations WHERE 'with/' || person = ? AND author = ?`,
      ...[mine, mine, mine, mine].flat(),
    )
    const lists = batches(letters.filter(Boolean), LETTERS_AT_ONCE)
    const earlier = (lists.length > 0 ? lists : [[]]).map((ids) =>
      EARLIER.encode({
        former: identity.id,
        channel: conversations.channel(id),
        kept: fromHex(ids.join('')),
      }),
    )
    return [{ id, agreement, name: people.ownName(id), earlier: people.isFriend(id) ? earlier : [] }]
  }
}
