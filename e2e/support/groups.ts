/** What a former member can still do with the keys on their own disk, ignoring every check in their own Kith. */
import type { Account } from '../../core/account.ts'
import { concat, fromHex } from '../../core/base/bytes.ts'
import { randomBytes, seal, unseal } from '../../core/base/crypto.ts'
import { unlessRefused } from '../../core/base/errors.ts'
import { POST } from '../../core/features/posts/post.ts'
import { signNote, verifyNote } from '../../core/identity/note.ts'
import { boxSecret, entryKey } from '../../core/spaces/group/card.ts'
import { SAID } from '../../core/spaces/group/inbox.ts'
import { FIRST } from '../../core/spaces/items.ts'
import { openGroupKey, openUserKey } from '../../core/spaces/group/sgx/member.ts'
import { ibbeOn } from '../../wasm/ibbe.ts'
import { localCurve } from '../../wasm/local.ts'

/** Every group key that they kept, and any that a user key of theirs opens in any partition today. */
async function everyKey(account: Account, group: string) {
  const { identity, groups, groupEpochs, groupRoll } = account
  const ibbeDecrypt = ibbeOn(await localCurve())
  await groups.pullOne(group)
  const newest = groups.header(group)
  const epochs = Array.from({ length: newest.epoch + 1 }, (_, epoch) => epoch)
  const keys = epochs.flatMap((epoch) => groupEpochs.key(group, epoch) ?? [])
  const seats = await Promise.all(
    epochs.map((epoch) => groupRoll.seat(group, groupEpochs.header(group, epoch), identity.id)),
  )
  const userKey = openUserKey(identity.agreer, fromHex(group), seats.findLast(Boolean).userKey)
  const me = identity.agreer.publicKey
  for (const number of new Set((await groupRoll.seats(newest)).map((seat) => seat.partition))) {
    const partition = await groupRoll.partition(group, newest, number)
    for (const list of [concat(partition.list, me), concat(partition.list.subarray(32), me)]) {
      const decrypt = async (...args: Parameters<typeof ibbeDecrypt>) => ibbeDecrypt(...args)
      await openGroupKey(decrypt, { ...partition, list }, me, userKey).then(
        (key) => keys.push(key),
        (error) => {
          if (!['bad-seal', 'malformed'].includes(error.code)) throw error
        },
      )
    }
  }
  return keys
}

/** The text of every post that any of those keys finds and opens. */
export async function readWithEveryKey(account: Account, group: string) {
  const texts = new Set<string>()
  for (const key of await everyKey(account, group)) {
    account.channels.forget(boxSecret(group, key))
    await account.channels.pull(boxSecret(group, key), {
      receive: (sealed) => {
        const said = unlessRefused(() =>
          verifyNote(fromHex(group), SAID, unseal(entryKey(group, key), sealed)),
        )
        if (said?.body.kind === 'post') texts.add(POST.decode(FIRST.decode(said.body.content).content).text)
      },
    })
  }
  return [...texts].sort()
}

/** A well-formed post, written straight into the boxes of the epoch that has this key. */
export function writeWithKey(account: Account, group: string, key: Uint8Array, text: string) {
  const { identity, self, channels, publisher } = account
  const post = POST.encode({ time: Date.now(), text, attachments: [], mentions: [] })
  const content = FIRST.encode({ seed: randomBytes(32), content: post })
  const note = signNote(identity, fromHex(group), SAID, { kind: 'post', name: self.name, content })
  const sealed = seal(entryKey(group, key), note.bytes)
  return publisher.change(() => channels.append(boxSecret(group, key), note.id, sealed))
}

export async function writeWithEveryKey(account: Account, group: string, text: string) {
  for (const key of await everyKey(account, group)) await writeWithKey(account, group, key, text)
}
