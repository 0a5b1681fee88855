import { chat, YOU, type Scene } from '../stage.ts'

export const chats: Scene = [
  ...chat('june', 26, [
    ['june', 'Is this the private one? It is your mother.'],
    [YOU, 'This is the private one. Only you and I can read it.'],
    ['june', 'Good. Wear a coat.'],
  ]),
  ...chat('yuki', 16, [
    [YOU, 'Is the sky clear enough tonight?'],
    ['yuki', 'Perfect from ten. I have a spare blanket and too much tea 🍵'],
  ]),
  ...chat('amara', 1.1, [
    ['amara', 'Are you free on Friday evening? No reason.'],
    ['amara', 'An ordinary, boring reason. At the bakery. At seven.'],
  ]),
]
