/** What someone can open of a chat with every key that they ever held, ignoring every check in their own Kith. */
import { unseal } from '../../core/base/crypto.ts'
import { unlessRefused } from '../../core/base/errors.ts'
import { verifyNote } from '../../core/identity/note.ts'
import {
  ANNOUNCEMENT,
  channelOf,
  contextOf,
  ENTRY,
  SAID,
  sealingKey,
} from '../../core/spaces/chat/formats.ts'
import { unwrap } from '../../core/spaces/chat/keys.ts'
import { MESSAGE } from '../../core/spaces/conversation/letter.ts'
import { FIRST } from '../../core/spaces/items.ts'

/** Every entry that was ever written to the chat, with the key of its channel, read with the keys of all of `accounts`. */
export async function everyEntry(accounts, chat) {
  const keys = new Map(
    accounts.flatMap((account) => account.chatKeys.all(chat).map((key) => [key.id, { key, account }])),
  )
  const entries = []
  for (const { key, account } of keys.values()) {
    const receive = (bytes) => entries.push({ ...ENTRY.decode(bytes), carrier: key.id })
    await account.channels.pull(channelOf(chat, key.key), { receive, again: true })
    // Their own Kith must still find what it had not read.
    account.channels.rewind(channelOf(chat, key.key))
  }
  return entries
}

/** The first text of each message. Their identity is tried on every announcement, even in channels that they could not find. */
export function openWithEveryKey({ identity, chatKeys }, chat, entries) {
  const keys = new Map(chatKeys.all(chat).map(({ id, key }) => [id, key]))
  for (const { note } of entries.filter(({ type }) => type === 'key')) {
    const { body } = verifyNote(contextOf(chat), ANNOUNCEMENT, note)
    const key = unwrap(chat, identity.agreer, body)
    if (key) keys.set(body.id, key)
  }
  const texts = entries
    .filter(({ type, carrier }) => type === 'said' && keys.has(carrier))
    .flatMap(({ sealed }) =>
      [...keys.values()].flatMap((key) => unlessRefused(() => [unseal(sealingKey(chat, key), sealed)]) ?? []),
    )
    .map((note) => verifyNote(contextOf(chat), SAID, note).body)
    .filter(({ kind }) => kind === 'message')
    .map(({ content }) => MESSAGE.decode(FIRST.decode(content).content).text)
  return [...new Set(texts)].sort()
}
