/** The visitor's own posts, each to another audience, so that "view as" has something to show. */
import { post, YOU, type Scene } from '../stage.ts'

export const visitor: Scene = [
  ...post({
    by: YOU,
    hoursAgo: 120,
    to: 'public',
    text: 'Hello, Larkhaven! I have moved into Net Loft Lane with two bicycles and no curtains.',
  }),
  ...post({
    by: YOU,
    hoursAgo: 60,
    to: 'family',
    text: 'Unpacked the last box. It was labelled *urgent*.',
    comments: [['june', 'And the curtains, dear?']],
  }),
  ...post({
    by: YOU,
    hoursAgo: 31,
    to: '(close or choir) and not work',
    text: 'Kofi has offered me the solo. I said yes before my knees could object.',
    reactions: { amara: '🎉' },
  }),
  ...post({
    by: YOU,
    hoursAgo: 4,
    text: 'One month here today. The baker knows my order and the ferry waited for me. I think I live here now. #larkhaven',
    reactions: { mateo: '❤️', june: '❤️' },
    comments: [['amara', 'You do. We had a meeting about it.']],
  }),
  {
    // The visitor last looked in half a day ago, so what came after is unread.
    hoursAgo: 12,
    needs: [],
    async play(stage) {
      const you = stage.who(YOU)
      await you.call('sync', {})
      await you.call('feed.markRead', {})
      await you.call('notices.markRead', {})
      for (const { person } of await you.call('messages.conversations', {})) {
        await you.call('messages.markRead', { who: person.id })
      }
    },
  },
]
