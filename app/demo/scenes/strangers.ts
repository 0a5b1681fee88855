/** Someone whom the visitor only follows, and someone who would like to be a friend. */
import { post, YOU, type Scene } from '../stage.ts'

export const strangers: Scene = [
  {
    hoursAgo: 100,
    needs: [],
    play: (stage) => stage.who(YOU).call('people.update', { who: stage.who('lantern').id, following: true }),
  },
  ...post({
    by: 'lantern',
    hoursAgo: 6,
    to: 'public',
    text: '**Seal on slipway declines to move.** The harbour master has given it until Monday. The seal has not commented. #larkhaven',
  }),
  {
    // An invite completes once. Amara used this one and passed it on, so Theo's answer becomes a request.
    hoursAgo: 2.5,
    needs: ['amara'],
    async play(stage) {
      const { invite } = await stage.who(YOU).call('invite.create', {})
      for (const handle of ['amara', 'theo']) {
        await stage.who(handle).call('invite.accept', { invite })
        await stage.who(YOU).call('requests.list', { pull: true })
      }
    },
  },
]
