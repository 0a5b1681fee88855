import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { extract } from 'tar'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../core/base/clock.ts'
import { DAY } from '../../core/base/limits.ts'
import { World } from '../../core/sim/world.ts'
import { contentsOf } from './contents.ts'

const versions = readdirSync(import.meta.dirname).flatMap((name) => /^(.*)\.tar\.gz$/.exec(name)?.[1] ?? [])

test.each(versions)(
  'a profile of version %s opens whole, gives a new friend its history, and can be rescued',
  async (version) => {
    const [world, home] = [new World(), mkdtempSync(join(tmpdir(), 'kith-'))]
    onTestFinished(() => world.stop().finally(() => rmSync(home, { recursive: true })))
    const name = join(import.meta.dirname, version)
    await extract({ file: `${name}.tar.gz`, cwd: home })
    const contents = JSON.parse(readFileSync(`${name}.json`, 'utf8'))
    // A day after it was made, whenever the test runs.
    const shift = Date.parse(contents.posts[0].time) + DAY - Date.now()
    const clock = { ...systemClock, now: () => Date.now() + shift }
    const ada = await world.holder({ home, clock })
    expect(await contentsOf(ada)).toMatchObject(contents)

    // A new friend gets the history, so the stored keys and envelopes must still work.
    const cy = await world.person('Cy', { clock })
    await world.befriend(ada, cy)
    await ada.call('circles.add', { circle: 'Family', who: [cy.id] })
    const wall = await cy.call('feed.list', { from: 'Ada', pull: true })
    expect(wall.map(({ text }) => text)).toEqual(['Crème brûlée'])

    const { id } = await ada.call('identity.rescue', {})
    await ada.stop()
    await ada.start()
    await ada.call('sync', {})
    const written = ({ posts }) => posts.map(({ text, time }) => [text, time])
    expect(written(await contentsOf(ada))).toEqual(written(contents))
    await cy.call('requests.answer', { who: id, approve: true })
    expect(await cy.call('feed.list', { from: id, pull: true })).toMatchObject([{ text: 'Crème brûlée' }])
  },
)
