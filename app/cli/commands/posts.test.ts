import { Command } from 'commander'
import { afterAll, expect, test } from 'vitest'
import { World } from '../../../core/sim/world.ts'
import { postCommands } from './posts.ts'

const world = new World()
afterAll(() => world.stop())

test('`post` and `readers` count a friend who has the key but has not answered', async () => {
  await world.holder({ onDisk: false })
  const options = { mode: 'command', length: 2, onDisk: false } as const
  const [ada, cy] = [await world.person('Ada', options), await world.person('Cy', options)]
  await ada.call('invite.accept', await cy.call('invite.create', {}))
  async function run(...words) {
    let printed
    const print = (value, lines) => (printed = { value, text: [lines].flat().join('\n') })
    const program = new Command()
    postCommands(program, { call: ada.call.bind(ada), pull: false, print, publishedWithFiles: print })
    await program.parseAsync(words, { from: 'user' })
    return printed
  }
  const { value, text } = await run('post', 'hello')
  expect(text).toContain('(1 reader, including 1 who has not answered yet)')
  expect((await run('readers', value.id)).text).toMatch(/^1 person can read it.*has not answered yet/s)
})
