import { z } from 'zod'
import { DELETED } from '../../audience/subjects.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Job } from '../../jobs/job.ts'
import { plainItem } from '../../spaces/space.ts'
import type { Services } from './module.ts'

/** A circle, and `friends` counts as one, has `history`. A chat or a group has `rank`. */
const place = z.object({ history: z.boolean().optional(), rank: z.enum(['member', 'admin']).optional() })
export type Place = z.infer<typeof place>

/** Takes a retired identity out of everything of ours, and remembers where it was. */
export class Places extends Part<Services> {
  /** By the person, and then the circle, chat or group. */
  readonly #table = this.services.vault.table('former-place', place, (a, b) => ({
    history: a.history && b.history,
    rank: [a.rank, b.rank].sort()[0],
  }))

  constructor(services: Services) {
    super(services)
    services.retirements.heard.on((person) => this.#vacate(person))
    services.chatEntries.exposed.on((chat) => this.clearChat(chat))
    services.groupHeaders.changed.on(() => services.retirements.ids().length > 0 && services.jobs.poke())
  }

  of(person: PersonId): Map<string, Place> {
    const rows = [...this.#table.all()].filter(([key]) => key.startsWith(`${person}/`))
    return new Map(rows.map(([key, row]) => [key.slice(person.length + 1), row]))
  }

  /** The groups that have not been searched for retired members since either last changed. */
  unswept(): Job[] {
    const { store, retirements, memberships, groupHeaders } = this.services
    if (retirements.ids().length === 0 || retirements.own) return []
    return memberships.ids().flatMap((group) => {
      const header = groupHeaders.find(group)?.header
      if (!header || header.deleted || store.setting(`swept/${group}`) === this.#version(group)) return []
      return { key: group, version: this.#version(group), title: `Checking who is in ${quoted(header.name)}` }
    })
  }

  /** An administrator removes them. Any other member tells the administrators, who may not be their friends. */
  async sweep(group: string): Promise<void> {
    const { store, publisher, memberships, groupEntries, groupBoard, groupAdmin, adminNotes } = this.services
    await groupEntries.pull(group)
    const version = this.#version(group)
    const ids = (await groupEntries.retiredIn(group)).map(({ id }) => id)
    if (!memberships.administers(group)) {
      if (ids.length > 0)
        await publisher.change(() => ids.forEach((id) => adminNotes.reportRetired(group, id)))
    } else {
      const outside = groupBoard
        .of(group)
        .flatMap(({ id }) => (this.services.retirements.of(id) && !ids.includes(id) ? id : []))
      store.durably(() => {
        for (const id of [...ids, ...outside])
          this.#table.set(`${id}/${group}`, { rank: groupBoard.has(group, id) ? 'admin' : 'member' })
      })
      for (const id of outside) await this.services.groupAdmins.depose(group, id)
      if (ids.length > 0) await groupAdmin.remove(group, ids)
      if (ids.length + outside.length > 0) await this.services.successors.pull()
    }
    store.setSetting(`swept/${group}`, version)
  }

  /** Only its own last head retires an identity. A member's word is merely a reason to look. */
  async checkRumour(key: string): Promise<void> {
    const { walls, adminNotes, groupHeaders, groupRoll } = this.services
    for (const { group, author, person } of adminNotes.rumoured()) {
      if (group !== key) continue
      const { header } = groupHeaders.get(group)
      if (await groupRoll.seat(group, header, author)) await walls.checkRetired(person)
      adminNotes.settleRumour(group, author)
    }
  }

  /** Call it inside a transaction. */
  clearChat(chat: string): void {
    const { retirements, chatMembers, chatMembership } = this.services
    for (const { id } of chatMembers.of(chat))
      if (retirements.of(id)) this.#table.set(`${id}/${chat}`, { rank: 'member' })
    chatMembership.removeRetired(chat)
  }

  #version(group: string): string {
    const { retirements, memberships, groupHeaders } = this.services
    return [
      groupHeaders.get(group).header.state,
      retirements.ids().length,
      memberships.administers(group),
    ].join()
  }

  #vacate(person: PersonId): void {
    const {
      store,
      audiences,
      people,
      circles,
      friends,
      retirements,
      chatMembership,
      notices,
      publisher,
      tasks,
    } = this.services
    const [isKnown, { deleted } = {}] = [
      people.isFriend(person) || people.contact(person).following,
      retirements.of(person),
    ]
    if (isKnown)
      notices.add({ id: `retired/${person}`, kind: deleted ? 'account-deleted' : 'retired', person })
    if (people.isFriend(person)) {
      for (const atom of ['friends', ...circles.idsWith(person)])
        this.#table.set(`${person}/${atom}`, {
          history: audiences.roster.inherits({ atom }, person, { needsHistory: true }),
        })
      friends.remove(person)
    }
    for (const chat of chatMembership.withRetired()) {
      try {
        store.transaction(() => this.clearChat(chat))
      } catch (error) {
        // A chat that cannot change any more must not undo the rest. Its job goes on failing, where the person sees it.
        if (!(error instanceof KithError) || error.code !== 'too-large') throw error
      }
    }
    if (deleted) this.eraseWall(person)
    tasks.run('telling our other devices', () =>
      publisher.publish().then(() => this.services.successors.pull()),
    )
  }

  /** Removes an identity's posts and profile from this device. Call it inside a transaction. */
  eraseWall(author: PersonId, only?: string): void {
    const { store, posts, profiles } = this.services
    const gone = (kind: string, id: string): Parameters<typeof posts.receive>[0] => ({
      ...plainItem({ space: author, kind, id, author, seen: 0 }),
      revision: DELETED,
    })
    const which = 'author = ? AND content NOT NULL AND coalesce(?, id) = id'
    for (const id of store.column<string>(
      `SELECT id FROM posts WHERE space = author AND ${which}`,
      author,
      only ?? null,
    ))
      posts.receive(gone('post', id))
    for (const id of store.column<string>(`SELECT id FROM fields WHERE ${which}`, author, only ?? null))
      profiles.receive(gone('field', id))
  }
}
