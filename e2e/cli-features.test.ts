import { randomBytes } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { refused } from './support/expect.ts'
import { befriend, person, type Home } from './support/kith.ts'
import { scratch } from './support/processes.ts'

const PHOTO = join(import.meta.dirname, '../app/ui/public/icon.png')
const texts = (items: any[]) => items.map(({ text }) => text)

let ada: Home, bo: Home, cy: Home

beforeAll(async () => {
  ;[ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map((name) => person(name)))
  const { address } = await ada.serve()
  await Promise.all([bo, cy].map((home) => home.serve('--peer', address)))
  await befriend(ada, bo)
})

test('a post carries a warning, a photo and a file, and can be found, edited and deleted', async () => {
  const [file, copy] = ['notes.bin', 'copy'].map((name) => join(scratch(), name))
  writeFileSync(file, randomBytes(300_000))
  const attach = ['--attach', PHOTO, '--alt', 'Our icon', '--attach', file]
  const { id } = await ada.json('post', '--warning', 'food', ...attach, 'Crème brûlée at eight')

  const [post] = await bo.json('feed', '--limit', '1')
  expect(post).toMatchObject({ id, author: { id: ada.id, name: 'Ada' }, warning: 'food' })
  expect(post.time).toBe(new Date(post.time).toISOString())
  expect(post.attachments).toMatchObject([
    { alt: 'Our icon', name: null, type: expect.stringMatching(/^image\//) },
    { name: 'notes.bin', bytes: 300_000 },
  ])
  await bo.json('save', post.attachments[1].id, copy)
  expect(readFileSync(copy).equals(readFileSync(file))).toBe(true)
  expect(texts(await bo.json('search', 'CREME', 'brul'))).toEqual([post.text])

  await refused(bo, ['edit', id, 'Mine now'], 'not-yours')
  await ada.json('edit', id.slice(0, 8), 'Crème brûlée at nine', '--no-warning')
  expect(await bo.json('feed')).toMatchObject([{ text: 'Crème brûlée at nine', edited: true, warning: null }])
  await ada.json('delete', id)
  expect([await bo.feed(), await bo.json('search', 'creme')]).toEqual([[], []])
})

test('a thread has replies and reactions, and its author can hide and close', async () => {
  const { id } = await ada.json('post', 'Who is coming?')
  await bo.feed()
  const comment = await bo.json('comment', id, 'I am')
  await bo.json('react', id, '🎉')
  expect(texts(await ada.json('comments', id))).toEqual(['I am'])
  await ada.json('reply', id, comment.id, 'Good')
  expect(await bo.json('comments', id)).toMatchObject([
    { text: 'I am' },
    { text: 'Good', parent: comment.id },
  ])
  expect(await ada.text('show', id)).toContain('🎉 1 (Bo) · 2 comments')
  expect(await ada.text('notifications')).toMatch(/Bo commented on a post.*new/)
  expect((await ada.json('unread')).notices).toBe(0)

  await ada.json('hide', id, comment.id)
  await ada.json('close', id)
  await bo.json('sync')
  expect(texts(await bo.json('comments', id))).not.toContain('I am')
  await refused(bo, ['comment', id, 'Too late'], 'thread-closed')
})

test('messages arrive in order, and are unread until they are read', async () => {
  await ada.json('message', 'bo', 'Lunch?')
  expect(await bo.json('conversations')).toMatchObject([{ person: { id: ada.id }, unread: 1 }])
  expect(texts(await bo.json('messages', 'Ada'))).toEqual(['Lunch?'])
  await bo.json('message', 'Ada', 'At noon')
  expect(await ada.json('messages', bo.id)).toMatchObject([{ state: 'delivered' }, { text: 'At noon' }])
  expect(await bo.json('conversations')).toMatchObject([{ unread: 0 }])
  expect(await bo.text('conversations', '--search', 'lunch')).toContain('Ada: Lunch?')
})

test('circles decide who reads a post or a field, and the author can see that', async () => {
  await ada.json('circle', 'add', 'kin')
  const { id } = await ada.json('post', '--to', 'kin', 'Before Bo')
  await ada.json('circle', 'rename', 'kin', 'family')
  await ada.json('circle', 'add', 'family', 'Bo', '--no-history')
  await ada.json('profile', 'set', 'Phone', '555 0100', '--to', 'family')
  expect(await ada.json('circle', 'list')).toMatchObject([{ name: 'family', members: [bo.id] }])
  expect(await ada.json('audience', 'family')).toMatchObject([{ id: bo.id, name: 'Bo' }])
  expect((await ada.json('readers', id)).people).toEqual([])
  expect(await bo.text('profile', 'Ada')).toContain('Phone: 555 0100')
  expect(await ada.json('view-as')).toMatchObject({ profile: { fields: [] }, posts: [] })

  await ada.json('circle', 'remove', 'family', 'Bo')
  await ada.json('circle', 'add', 'family', 'Bo', '--history')
  expect(await bo.feed('--from', 'Ada')).toContain('Before Bo')
  expect(texts((await ada.json('view-as', 'Bo')).posts)).toContain('Before Bo')
  await ada.json('circle', 'delete', 'family')
  expect(await ada.json('friends')).toMatchObject([{ id: bo.id, name: 'Bo', circles: [] }])
})

test('friends share a safety number, and can be renamed and muted', async () => {
  const { safetyNumber } = await ada.json('safety', 'Bo')
  expect(safetyNumber).toMatch(/^\d{5}( \d{5}){11}$/)
  expect(await bo.json('safety', 'Ada', '--verified')).toMatchObject({ safetyNumber, verified: true })
  await bo.json('nickname', 'Ada', 'Captain')
  await bo.json('mute', 'captain')
  expect(await bo.text('people')).toMatch(/Captain.*muted · verified · calls themselves Ada/)
  expect(await bo.feed()).toEqual([])
  await bo.json('unmute', ada.id)
  await bo.json('nickname', ada.id)
})

test('a stranger can follow public posts, and ask to be a friend with a used invite', async () => {
  await bo.json('post', '--to', 'public', 'For anyone')
  await bo.json('post', 'For friends')
  await cy.json('follow', bo.id)
  expect(await cy.feed('--from', bo.id)).toEqual(['For anyone'])
  await cy.json('block', bo.id)
  expect(await cy.feed()).toEqual([])

  const { invite } = await cy.json('invite')
  await ada.json('accept', invite)
  await cy.json('friends')
  await cy.json('unblock', bo.id)
  await bo.json('accept', invite)
  expect(await cy.json('requests')).toMatchObject([{ id: bo.id }])
  await cy.json('requests', 'approve', bo.id)
  await cy.json('unfriend', 'Ada')
  expect(await cy.json('friends')).toMatchObject([{ id: bo.id }])
})

test("nobody's text can command the terminal, or pass for another post", async () => {
  const odd = '\u001b[2J\u001b]0;title\u0007\u009b31m\u007f\u202eevil<b>'
  await bo.json('profile', 'name', `Bo${odd}`)
  await bo.json('profile', 'set', odd, odd)
  const { id } = await bo.json('post', '--warning', odd, `${odd}\rover\nAda  2031-01-01T00:00:00Z`)
  await bo.json('comment', id, odd)
  await bo.json('message', 'Ada', odd)

  const views = [
    ['feed'],
    ['friends'],
    ['comments', id],
    ['messages', bo.id],
    ['profile', bo.id],
    ['unfriend', odd],
  ]
  for (const args of views) {
    const { stdout, stderr } = await ada.run(args)
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
    expect(stdout + stderr).toContain('\\u001b[2J')
    expect(stdout).not.toMatch(/^Ada {2}2031/m)
  }
  const json = await ada.text('comments', id, '--json')
  expect(json).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
  expect(texts(JSON.parse(json))).toEqual([odd])
})
