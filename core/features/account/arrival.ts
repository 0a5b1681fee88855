/** The step from a retired identity to its successor, in the same profile. It is one transaction, made as the profile opens. */
import { z } from 'zod'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytesUpTo, format } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { personId } from '../../identity/id.ts'
import { personName } from '../../identity/self.ts'
import type { Store } from '../../store/store.ts'
import { EARLIER_KIND } from '../successors/earlier.ts'
import type { Services } from './module.ts'

const DEPARTURE_SETTING = 'departure'

/** What the old identity leaves for the new. `earlier` has the lists of its letters to each friend. */
const departure = z.object({
  former: personId,
  phrase: z.string(),
  /** Those whom the vault calls retired although their heads do not, which a thief could have written there. */
  unretired: z.array(personId),
  warnings: z.array(z.string()),
  friends: z.array(
    z.object({
      id: personId,
      agreement: bytesUpTo(32),
      name: personName,
      earlier: z.array(bytesUpTo(LIMITS.bodyBytes)),
    }),
  ),
})
export type Departure = z.infer<typeof departure>
const DEPARTURE = format('departure of an identity', 1, departure)

/** What people have said and made. Every other table is about the old keys, or can be fetched again. */
const KEPT_TABLES = [
  ...['settings', 'vault', 'copies', 'ledger', 'channel_outbox', 'sent_entries', 'belongings', 'claims'],
  ...[
    'posts',
    'fields',
    'albums',
    'events',
    'attachments',
    'uploads',
    'upload_blocks',
    'names',
    'former_names',
  ],
  ...[
    'comments',
    'reactions',
    'answers',
    'amendments',
    'moderation',
    'rulings',
    'notices',
    'editions',
    'parked',
  ],
  ...[
    'messages',
    'receipts',
    'message_reactions',
    'items',
    'follow_ups',
    'chat_settled',
    'earlier_conversations',
  ],
  ...['groups', 'group_epochs', 'group_struck', 'group_branches', 'tally_outcomes', 'poll_reruns'],
  ...['address_book', 'archive_sources', 'archive_sites'],
]
/** The choices that the person has made. Open invites go, since the thief knows their secrets. */
const KEPT_ROWS = [
  ...['self', 'contact', 'circle', 'membership', 'rule', 'alerts', 'read', 'read-since', 'bookmark'],
  ...['offers-allowed', 'friend-token', 'mutual', 'interests', 'archive-access', 'consent to trends'],
  ...['group', 'group-board', 'chat', 'chat-change', 'chat-key', 'chat-dismissed', 'retired', 'former-place'],
]

export function saveDeparture(store: Store, value: Departure): void {
  store.setSetting(DEPARTURE_SETTING, toHex(DEPARTURE.encode(value)))
}

export function departureIn(store: Store): Departure | undefined {
  const saved = store.setting(DEPARTURE_SETTING)
  return saved === null ? undefined : DEPARTURE.decode(fromHex(saved))
}

/** Runs before any part of the account exists, so that none has the old state in memory. */
export function clearOldIdentity(store: Store, { phrase, unretired, warnings }: Departure): void {
  const kept = JSON.stringify(KEPT_TABLES)
  const sql = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'
               AND name NOT IN (SELECT value FROM json_each(?))`
  for (const table of store.column<string>(sql, kept)) store.run(`DELETE FROM "${table}"`)
  store.run('DELETE FROM vault WHERE kind NOT IN (SELECT value FROM json_each(?))', JSON.stringify(KEPT_ROWS))
  for (const person of unretired) store.run("DELETE FROM vault WHERE kind = 'retired' AND key = ?", person)
  store.run('UPDATE vault SET segment = NULL')
  store.run(`UPDATE vault SET key = next || substr(key, length(id) + 1) FROM belongings
             WHERE vault.kind IN ('bookmark', 'archive-access') AND substr(key, 1, length(id)) = id`)
  store.run('UPDATE archive_sources SET archive = next FROM belongings WHERE archive = id')
  store.run('UPDATE groups SET learned = NULL, joined = NULL, sealed = NULL')
  store.run('UPDATE earlier_conversations SET pulled = 1')
  // Our own records stay alive: the last head for friends who are away, and groups, files and messages for good.
  store.run('DELETE FROM copies WHERE NOT block AND NOT own')
  store.run("DELETE FROM settings WHERE name NOT LIKE 'app/%' AND name NOT IN ('reindex', 'reread')")
  store.setSetting('phrase', phrase)
  store.setSetting('left-behind', JSON.stringify(warnings))
}

/** Friends count as friends at once, as after accepting their invite. Only the holder of a friend's own keys can read on. */
export function arrive(services: Services, { former, friends: all }: Departure): void {
  const { identity, store, audiences, friends, conversations, retirements, circleNames, devices, clock } =
    services
  store.setSetting('republished', String(clock.now()))
  retirements.confirm(former, identity.id)
  devices.note()
  for (const { id, agreement, name, earlier } of all) {
    if (!audiences.roster.has('friends', id)) services.friendships.table.set(id, { agreement, name })
    else
      friends.welcome(
        id,
        { agreement, name },
        audiences.roster.inherits({ atom: 'friends' }, id, { needsHistory: true }),
      )
    for (const list of earlier) conversations.enclose(id, EARLIER_KIND, list)
  }
  audiences.provide(['public', 'friends', ...circleNames.all().map(({ id }) => id)])
}
