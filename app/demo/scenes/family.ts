/** A chat of people who are not all friends, in which they settle a day and plan an event. And an introduction. */
import type { Kith } from '../../../core/api.ts'
import { iso } from '../../../core/base/clock.ts'
import { DAY, HOUR } from '../../../core/base/limits.ts'
import { fetchChat, YOU, type Act, type Scene } from '../stage.ts'

type Call = Kith['call']

const NAME = 'Sunday lunch'
const GUESTS = ['june', 'amara', 'mateo']

function lunch(): Scene {
  const made = { chat: '', message: '', poll: '', event: '' }
  const steps: [by: string, play: (call: Call) => Promise<unknown>][] = [
    ['june', (call) => call('chats.send', { chat: made.chat, text: 'Who are all these nice people?' })],
    [
      'amara',
      async (call) =>
        (made.message = (
          await call('chats.send', { chat: made.chat, text: 'The baker. I will bring beard.' })
        ).id),
    ],
    [
      'amara',
      (call) => call('messages.edit', { message: made.message, text: 'The baker. I will bring bread.' }),
    ],
    ['june', (call) => call('messages.react', { message: made.message, emoji: '❤️' })],
    [
      'mateo',
      (call) => call('chats.send', { chat: made.chat, text: 'The rye, please.', replyTo: made.message }),
    ],
    [
      YOU,
      async (call) =>
        (made.poll = (
          await call('openPolls.create', {
            chat: made.chat,
            question: 'Indoors or on the quay?',
            options: ['Indoors', 'On the quay'],
          })
        ).id),
    ],
    ['june', (call) => call('openPolls.vote', { poll: made.poll, options: ['Indoors'] })],
    ...['amara', 'mateo'].map((by): (typeof steps)[number] => [
      by,
      (call) => call('openPolls.vote', { poll: made.poll, options: ['On the quay'] }),
    ]),
    [
      'amara',
      async (call) =>
        (made.event = (
          await call('events.create', {
            chat: made.chat,
            title: 'Lunch on the quay',
            at: nextSunday(),
            place: 'By the lifeboat shed',
          })
        ).id),
    ],
    ['mateo', (call) => call('events.answer', { event: made.event, answer: 'yes' })],
    ['june', (call) => call('events.answer', { event: made.event, answer: 'maybe' })],
  ]
  const start: Act['play'] = async (stage) => {
    const who = GUESTS.map((handle) => stage.who(handle).id)
    made.chat = (await stage.who(YOU).call('chats.create', { name: NAME, who })).id
  }
  const plays = steps.map(([by, play]): Act['play'] => async (stage) => {
    const member = stage.who(by)
    await fetchChat(member, made.chat, [made.message, made.poll, made.event].filter(Boolean))
    return play((method, input) => member.call(method, input))
  })
  return [start, ...plays].map((play, index) => ({ hoursAgo: 3 - index * 0.05, needs: GUESTS, play }))
}

function nextSunday(): string {
  const midnight = new Date().setHours(0, 0, 0, 0)
  return iso(midnight + (7 - new Date(midnight).getDay()) * DAY + 13 * HOUR)
}

const introduction: Act = {
  hoursAgo: 2,
  needs: ['sam'],
  async play(stage) {
    const [sam, bea] = [stage.who('sam'), stage.who('bea')]
    await stage.world.befriend(sam, bea)
    await sam.call('friends.introduce', { who: [stage.who(YOU).id, bea.id] })
  },
}

export const family: Scene = [...lunch(), introduction]
