/**
 * The window's tests run alone and in any order. Most share three apps, because starting one takes seconds. Before each
 * test those are put back to the start: Ada is a friend of Bo and of Cy, and nobody has a post or a circle.
 */
import type { ElectronApplication } from '@playwright/test'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as plain, type TestContext } from 'vitest'
import { Home } from '../support/kith.ts'
import { eventually } from '../support/processes.ts'
import { needs } from '../support/tools.ts'
import { openDesktop } from '../support/windows.ts'
import { button, expect, Screen } from './screen.ts'

export const PHOTO = {
  name: 'holiday.png',
  mimeType: 'image/png',
  buffer: readFileSync(join(import.meta.dirname, '../../app/ui/public/icon.png')),
}

type Context = Pick<TestContext, 'skip'>

class Desktop extends Screen {
  readonly home: Home
  app: ElectronApplication

  constructor(name: string, home: Home, { app, page }: Awaited<ReturnType<typeof openDesktop>>) {
    super(page, name)
    this.home = home
    this.app = app
  }

  static async open(context: Context, name: string) {
    const home = new Home()
    const desktop = new Desktop(name, home, await openDesktop(context, home, ['--no-demo']))
    await button(desktop.page, 'Make my identity').waitFor()
    return desktop
  }

  async reopen(context: Context) {
    await this.app.close().catch(() => undefined)
    const { app, page } = await openDesktop(context, this.home, ['--no-demo'])
    this.app = app
    this.watch(page)
  }

  call(method: string, input?: object) {
    return this.home.call(method, input)
  }

  /** Gets past the first run without its screens. */
  async settleIn() {
    const { id, phrase } = await this.call('identity.create', { name: this.name })
    Object.assign(this, { id, phrase: phrase.split(' ') })
    await expect(this.composer).toBeVisible()
    return this
  }

  /** Posts without the composer, and resolves to the post's id. */
  async publish(text: string, to = 'friends'): Promise<string> {
    return (await this.call('posts.create', { text, to })).id
  }

  /** `guest` is another app, or a node in this process. */
  async befriend(guest) {
    const { invite } = await this.call('invite.create')
    await guest.call('invite.accept', { invite })
    const { id } = await guest.call('status', {})
    const isFriend = async () =>
      (await this.call('friends.list', { pull: true })).some((each) => each.id === id)
    await eventually(isFriend, 'the friendship')
    await guest.call('sync', {})
  }

  /** Home, as it is when Kith has just opened. */
  async startOver() {
    await this.call('notices.markRead')
    await this.call('local.set', { key: 'draft/post', value: null })
    await this.page.evaluate(() => (location.hash = '#/'))
    await this.page.reload()
    await expect(this.composer).toBeVisible()
    await expect(this.main).toContainText('All quiet')
    return this
  }
}

let shared: Promise<Desktop[]> | undefined

async function assemble(context: Context) {
  const open = async (name) => (await Desktop.open(context, name)).settleIn()
  const [ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map(open))
  for (const friend of [bo, cy]) await ada.befriend(friend)
  return [ada, bo, cy]
}

/** Undoes what earlier tests did, also one that failed halfway. Only messages stay. */
async function tidy(context: Context, cast: Desktop[]) {
  const everyone = (work) => Promise.all(cast.map(work))
  await everyone(async (one) => {
    if (one.page.isClosed()) await one.reopen(context)
    for (const { id } of await one.call('feed.list', { from: one.id }))
      await one.call('posts.delete', { post: id })
    const { fields, person } = await one.call('profile.get')
    for (const { label } of fields) await one.call('profile.setField', { label, value: null })
    if (person.avatar) await one.call('profile.setPicture', { picture: null })
    for (const { id } of await one.call('circles.list')) await one.call('circles.delete', { circle: id })
    if ((await one.call('status')).name !== one.name) await one.call('profile.rename', { name: one.name })
  })
  await everyone(async (one) => {
    await one.call('sync')
    const friends = new Set((await one.call('friends.list')).map(({ id }) => id))
    for (const { id: who, muted, verified, nickname, blocked } of await one.call('people.list')) {
      if (blocked) continue
      if (!friends.has(who)) await one.call('people.update', { who, following: false })
      else if (!cast.some(({ id }) => id === who)) await one.call('people.update', { who, blocked: true })
      else if (muted || verified || nickname)
        await one.call('people.update', { who, muted: false, verified: false, nickname: null })
    }
  })
}

/** No window may log an error or ask for anything remote during a test. */
const expectNoFaults = (screens: Screen[]) =>
  expect(screens.flatMap(({ faults }) => faults.splice(0))).toEqual([])

export const test = plain.extend({
  async cast({ skip }, use) {
    needs({ skip }, 'electron')
    if (shared) await tidy({ skip }, await shared)
    const cast = await (shared ??= assemble({ skip }))
    await use(cast)
    expectNoFaults(cast)
  },
  ada: async ({ cast }, use) => use(await cast[0].startOver()),
  bo: async ({ cast }, use) => use(await cast[1].startOver()),
  cy: async ({ cast }, use) => use(await cast[2].startOver()),
  /** Opens an app of the test's own, at its first run. */
  async newcomer({ skip }, use) {
    const opened = []
    await use(async (name) => {
      const desktop = await Desktop.open({ skip }, name)
      opened.push(desktop)
      return desktop
    })
    await Promise.all(opened.map(({ app }) => app.close()))
    expectNoFaults(opened)
  },
})
