/** What a scene is made of. A scene is a list of acts, each a call that one of the town's nodes really makes. */
import { systemClock } from '../../core/base/clock.ts'
import { KithError } from '../../core/base/errors.ts'
import type { WholeFile } from '../../core/features/media/api.ts'
import type { Member, World } from '../../core/sim/world.ts'

/** The visitor's handle. */
export const YOU = 'robin'

export interface Stage {
  world: World
  /** The node of someone in `needs`. */
  who(handle: string): Member
  has(handle: string): boolean
}

export interface Act {
  /** The acts of all scenes are played in the order of this, with the town's clock set back by as much. */
  hoursAgo: number
  /** In a town too small to have all of these, the act is left out. */
  needs: string[]
  play(stage: Stage): Promise<unknown>
}

export type Scene = Act[]

export interface Posting {
  by: string
  hoursAgo: number
  to?: string
  text: string
  warning?: string
  pictures?: (() => WholeFile)[]
  /** The text is its name. */
  isAlbum?: boolean
  /** Who says what, and then who answers that with what. */
  comments?: [by: string, text: string, answerBy?: string, answer?: string][]
  reactions?: Record<string, string>
}

const TRIES = 8
const PAUSE_MS = 250

/** A writer does not wait for slow holders, so on a busy machine one pull may come too soon. */
async function pullUntil(what: string, has: () => boolean, pull: () => Promise<unknown>): Promise<void> {
  for (let tries = 0; tries < TRIES && !has(); tries++) {
    await systemClock.sleep(tries * PAUSE_MS)
    await pull()
  }
  if (!has())
    throw new KithError('unreachable', `${what} in the demo town could not be reached. Start the demo again.`)
}

/** A new node that is nobody's friend. The visitor gets to know it, so that they can use it too. */
export async function hireHelper(stage: Stage): Promise<string> {
  const [address = ''] = (await stage.world.holder({ onDisk: false })).node.status().addresses
  let met = false
  await pullUntil(
    'A helper',
    () => met,
    async () => (met = await stage.who(YOU).node.network.joiner.join([address])),
  )
  return address
}

/** Has `reader` pull the author's wall, unless the post is already there. */
export function fetchPost(reader: Member, author: string, post: string): Promise<void> {
  return pullUntil(
    'A post',
    () => reader.node.account.posts.exists(post),
    () => reader.call('feed.list', { from: author, pull: true }),
  )
}

export function fetchGroupPost(reader: Member, group: string, post: string): Promise<void> {
  return pullUntil(
    'A post',
    () => reader.node.account.posts.exists(post),
    () => reader.call('groups.feed', { group, pull: true }),
  )
}

/** Has `reader` pull a chat until it has these messages. */
export async function fetchChat(reader: Member, chat: string, messages: string[]): Promise<void> {
  const { store, chatMembers } = reader.node.account
  const has = (id: string): boolean => store.has('SELECT 1 FROM messages WHERE id = ?', id)
  await pullUntil(
    'A chat',
    () => chatMembers.chats().includes(`chat/${chat}`) && messages.every(has),
    () => reader.call('chats.list', { pull: true }),
  )
}

export function fetchComment(reader: Member, post: string, comment: string): Promise<void> {
  return pullUntil(
    'A comment',
    () => reader.node.account.threads.get(post).comments.some(({ id }) => id === comment),
    () => reader.call('threads.get', { post, pull: true }),
  )
}

/** A post, and over the next half hour what people make of it. */
export function post({
  by,
  hoursAgo,
  pictures = [],
  isAlbum,
  comments = [],
  reactions = {},
  ...words
}: Posting): Scene {
  let id = ''
  const acts: Scene = []
  const then = (needs: string[], play: (stage: Stage, last: Member) => Promise<unknown>): void => {
    acts.push({
      hoursAgo: hoursAgo - acts.length * Math.min(0.06, hoursAgo / 12),
      needs: [by, ...needs],
      async play(stage) {
        const actor = stage.who(needs.at(-1) ?? by)
        if (id) await fetchPost(actor, stage.who(by).id, id)
        return play(stage, actor)
      },
    })
  }
  then([], async (_, author) => {
    const attachments = pictures.map((draw) => draw())
    const made = isAlbum
      ? author.call('albums.create', { ...words, name: words.text, attachments })
      : author.call('posts.create', { ...words, attachments })
    id = (await made).id
  })
  for (const [handle, emoji] of Object.entries(reactions)) {
    then([handle], (_, reader) => reader.call('threads.react', { post: id, emoji }))
  }
  for (const [handle, text, answerBy, answer] of comments) {
    let parent = ''
    then([handle], async (_, reader) => {
      parent = (await reader.call('threads.comment', { post: id, text })).id
    })
    if (!answerBy || !answer) continue
    then([handle, answerBy], async (_, reader) => {
      await fetchComment(reader, id, parent)
      await reader.call('threads.comment', { post: id, text: answer, parent })
    })
  }
  return acts
}

/** Messages between the visitor and one friend, a few minutes apart. */
export function chat(friend: string, hoursAgo: number, lines: [by: string, text: string][]): Scene {
  return lines.map(([by, text], index) => ({
    hoursAgo: hoursAgo - index * 0.05,
    needs: [friend],
    play: (stage) =>
      stage.who(by).call('messages.send', { who: stage.who(by === YOU ? friend : YOU).id, text }),
  }))
}
