import { KithError } from '../../base/errors.ts'
import type { Published } from '../../base/route.ts'
import { isDeleted } from '../../audience/subjects.ts'
import type { Services } from './module.ts'

/** A part that cannot be done, such as a group whose records are out of reach, must not keep the account alive. */
function unlessRefusal(error: unknown): void {
  if (!(error instanceof KithError) || error.code === 'disk-full') throw error
}

/** A group of ours alone goes to its longest-standing other member, and is deleted if it has none. */
async function leaveGroup(s: Services, group: string): Promise<unknown> {
  if (s.memberships.administers(group) && s.groupBoard.of(group).length === 1) {
    const seats = await s.groupRoll.seats(s.groups.header(group))
    const [heir] = seats
      .filter(({ id }) => id !== s.identity.id && !s.retirements.of(id))
      .sort((a, b) => a.since - b.since)
    if (!heir) return s.groupAdmin.delete(group)
    await s.groupAdmins.appoint(group, heir.id, { anyway: true })
  }
  return s.groups.leave(group)
}

async function withdraw(s: Services): Promise<void> {
  for (const archive of s.ownArchives.all()) await s.archives.delete(archive).catch(unlessRefusal)
  await s.jobs.run({ kind: 'archive clearing' })
  for (const { id } of s.directoryOwner.own()) await s.directoryOwner.delete(id).catch(unlessRefusal)
  for (const group of s.memberships.ids()) await leaveGroup(s, group).catch(unlessRefusal)
  for (const chat of s.chatMembers.chats().filter((each) => s.chatMembers.has(each)))
    await s.chatMembership.remove(chat, ['me']).catch(unlessRefusal)
  // Friends on 0.1.0 know nothing of a last head, but they obey these.
  for (const [id, subject] of [...s.audiences.subjects.all()])
    if (!isDeleted(subject)) await s.author.revise(id, undefined)
  s.store.durably(() => {
    for (const { id } of s.media.own())
      for (const owner of s.store.column<string>('SELECT owner FROM attachments WHERE id = ?', id))
        s.media.release(owner, { own: true })
  })
  await s.publisher.publish()
}

/** Tells friends, and takes back all that can be. The profile is erased afterwards, so it fails unless a peer has the news. */
export async function deleteAccount(s: Services, sync: () => Promise<void>): Promise<Published> {
  const isKnown = s.audiences.roster.hasFriends || s.memberships.ids().length > 0
  const untold = (): KithError =>
    new KithError(
      'unreachable',
      'No other device is in reach, so nobody can be told. Try again when a friend has Kith open.',
    )
  if (isKnown && s.network.routing.connectedCount === 0) throw untold()
  await sync()
  if (!s.retirements.own) await withdraw(s)
  await s.releases.tell()
  s.store.durably(() => s.vaultSync.erase())
  const replicas = await s.publisher.retire({ deleted: true })
  if (isKnown && replicas === 0) throw untold()
  return { replicas }
}
