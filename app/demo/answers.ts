/** How the town's people answer. They are only told when to look: what they answer, they have fetched and opened. */
import type { Input, Kith, Method, Output } from '../../core/api.ts'
import { SECOND } from '../../core/base/limits.ts'
import type { Tasks } from '../../core/base/tasks.ts'
import type { Random } from '../../core/sim/random.ts'
import type { Member } from '../../core/sim/world.ts'
import { PLAIN_VOICE, type Character } from './cast.ts'
import { fetchChat, fetchComment, fetchGroupPost, fetchPost } from './stage.ts'

/** About as long as it takes to type a line. */
const PAUSE_MS = 1.2 * SECOND
const MOST_ANSWERS = 3

export interface Resident {
  member: Member
  character: Character
}

type Reactions = { [M in Method]?: (input: Input<M>, output: Output<M>) => Promise<void> | void }

/** The visitor's node, with the town listening in for posts, comments and messages. */
export function answering(you: Member, residents: Map<string, Resident>, tasks: Tasks, random: Random): Kith {
  type Answer = (member: Member, voice: typeof PLAIN_VOICE) => Promise<unknown>
  const soon = (id: string, turn: number, answer: Answer): void => {
    const found = [...residents.values()].find(({ member }) => member.id === id && member !== you)
    if (!found) return
    tasks.later('answering', turn * PAUSE_MS, () =>
      answer(found.member, found.character.voice ?? PLAIN_VOICE),
    )
  }
  you.node.account.letters.posted.on((person) =>
    soon(person, 0, (member) => member.node.account.answers.pull()),
  )
  let lastToComment: string | undefined

  const reactions: Reactions = {
    async 'posts.create'({ to = 'friends' }, { id: post }) {
      const { people } = await you.call('audience.preview', { to })
      // Nobody says the same thing twice running while there is someone else to speak.
      const readers = random.shuffled(people.map(({ id }) => id))
      readers.sort((a, b) => Number(a === lastToComment) - Number(b === lastToComment))
      lastToComment = readers[0]
      for (const [turn, reader] of readers.slice(0, MOST_ANSWERS).entries()) {
        soon(reader, turn + 1, async (member, voice) => {
          await fetchPost(member, you.id, post)
          await member.call('threads.react', { post, emoji: voice.emoji })
          if (turn === 0) await member.call('threads.comment', { post, text: voice.post })
        })
      }
    },
    async 'groups.post'({ group }, { id: post }) {
      const { id } = await you.call('groups.get', { group })
      const members = await you.call('groups.members', { group })
      const [reader] = random.shuffled(members.filter((member) => member.id !== you.id))
      soon(reader?.id ?? '', 1, async (member, voice) => {
        await fetchGroupPost(member, id, post)
        await member.call('threads.comment', { post, text: voice.post })
      })
    },
    async 'threads.comment'({ post, parent }, { id }) {
      const { author } = await you.call('posts.get', { post })
      const { comments } = await you.call('threads.get', { post })
      const addressed = comments.find((comment) => comment.id === parent)?.author
      const other = [addressed, author, ...comments.map((comment) => comment.author)].find(
        (person) => person && person.id !== you.id,
      )
      soon(other?.id ?? '', 1, async (member, voice) => {
        await fetchComment(member, post, id)
        await member.call('threads.comment', { post, parent: id, text: voice.comment })
      })
    },
    async 'chats.send'({ chat }, { id }) {
      const { id: whole, members } = await you.call('chats.get', { chat })
      const [reader] = random.shuffled(members.filter((member) => member.id !== you.id))
      soon(reader?.id ?? '', 1, async (member, voice) => {
        await fetchChat(member, whole, [id])
        await member.call('messages.react', { message: id, emoji: voice.emoji })
      })
    },
    'requests.answer'({ who, approve }) {
      soon(approve ? who : '', 1, async (member) => {
        const asking = await member.call('requests.list', { pull: true })
        if (asking.some(({ id }) => id === you.id))
          await member.call('requests.answer', { who: you.id, approve })
      })
    },
    'messages.send'({ who }) {
      soon(you.node.account.people.resolve(who), 1, async (member, voice) => {
        await member.call('friends.list', { pull: true })
        const heard = await member.call('messages.list', { who: you.id, pull: true })
        if (heard.length > 0) await member.call('messages.send', { who: you.id, text: voice.message })
      })
    },
  }

  return {
    subscribe: (listener) => you.subscribe(listener),
    async call(method, input) {
      const output = await you.call(method, input)
      const react = Object.hasOwn(reactions, method) ? reactions[method] : undefined
      if (react) tasks.run('listening', () => react(input, output))
      return output
    },
  }
}
