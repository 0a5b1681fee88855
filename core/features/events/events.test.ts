import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { iso } from '../../base/clock.ts'
import { DAY, HOUR } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'
import { readTime } from './time.ts'

const world = new World()
const options = { mode: 'command', length: 2 } as const
const places = { wall: {} }
let ada, bo, cy

beforeAll(async () => {
  await findSgxHelper()
  await world.holder({ onDisk: false })
  ada = await world.person('Ada', options)
  bo = await world.person('Bo', options)
  cy = await world.person('Cy', options)
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
  places.group = { group: (await ada.call('groups.create', { name: 'Club' })).id }
  await ada.call('groups.add', { ...places.group, who: ['Bo', 'Cy'] })
  places.chat = { chat: (await ada.call('chats.create', { name: 'Family', who: ['Bo', 'Cy'] })).id }
}, 300_000)
afterEach(() => expect(world.log.splice(0)).toEqual([]))
afterAll(() => world.stop())

const names = (people) => people.map(({ name }) => name)
const fails = (call, code) => expect(call).rejects.toMatchObject({ code })
async function told(member, post) {
  await member.call('sync', {})
  return (await member.call('notices.list', {}))
    .filter((each) => each.post === post && each.kind !== 'event')
    .map(({ kind }) => kind)
}

describe.each(['wall', 'group', 'chat'])('on a %s', (place) => {
  test('guests answer by name and change their minds, hear of a change and a cancellation, and are reminded', async () => {
    const at = iso(world.clock.now() + 3 * DAY)
    const { id: event } = await ada.call('events.create', {
      title: 'Picnic',
      at,
      place: 'The weir',
      ...places[place],
    })
    await ada.stop()
    for (const answer of ['no', 'yes']) await bo.call('events.answer', { event, answer })
    await cy.call('events.answer', { event, answer: 'no' })
    const seen = await cy.call('events.get', { event, pull: true })
    expect([
      seen.title,
      seen.at,
      seen.place,
      seen.mine,
      ...[seen.yes, seen.no, seen.maybe].map(names),
    ]).toEqual(['Picnic', at, 'The weir', 'no', ['Bo'], ['Cy'], []])
    await ada.start()
    await fails(bo.call('events.update', { event, place: 'Mine' }), 'not-yours')
    await ada.call('events.update', { event, details: 'Bring a rug.' })
    expect(await told(bo, event)).toEqual([])
    await ada.call('events.update', { event, at: iso(world.clock.now() + 5 * HOUR) })
    await told(bo, event)
    expect([await told(bo, event), await told(cy, event)]).toEqual([['reminder', 'event-changed'], []])
    await ada.call('events.update', { event, cancelled: true })
    expect((await told(bo, event))[0]).toBe('event-cancelled')
    await fails(bo.call('events.answer', { event, answer: 'maybe' }), 'thread-closed')
    expect(await bo.call('events.list', {})).toEqual([])
    const laptop = await world.device(cy, { mode: 'command' })
    expect(await laptop.call('events.get', { event, pull: true })).toMatchObject({
      cancelled: true,
      mine: 'no',
      yes: [{ id: bo.id }],
    })
    await laptop.stop()
  })

  test('an open poll counts names as they come, takes changes, and keeps its result once closed', async () => {
    const asked = { question: 'Which day?', options: ['Saturday', 'Sunday', '__proto__'], several: true }
    const { id: poll } = await ada.call('openPolls.create', { ...asked, ...places[place] })
    await bo.call('openPolls.vote', { poll, options: ['__proto__'] })
    await bo.call('openPolls.vote', { poll, options: ['saturday', 'Sunday'] })
    await cy.call('openPolls.vote', { poll, options: ['Sunday'] })
    await fails(cy.call('openPolls.vote', { poll, options: ['Monday'] }), 'not-found')
    await fails(cy.call('openPolls.close', { poll }), 'not-yours')
    const live = await bo.call('openPolls.get', { poll, pull: true })
    expect([Object.values(live.counts), names(live.votes.Sunday), live.voters]).toEqual([
      [1, 2, 0],
      ['Bo', 'Cy'],
      2,
    ])
    await ada.call('openPolls.close', { poll })
    const { threadAnswers, posts } = cy.node.account
    await threadAnswers.give(posts.find(poll), [0])
    await fails(bo.call('openPolls.vote', { poll, options: [] }), 'tally-closed')
    for (const member of [ada, bo, cy])
      expect(await member.call('openPolls.get', { poll, pull: true })).toMatchObject({
        closed: true,
        counts: live.counts,
        missed: member === cy,
      })
  })
})

test('an event or a poll shows among the messages of its chat or conversation, and not in the feed', async () => {
  const { id } = await ada.call('openPolls.create', { question: 'Tea?', options: ['Yes', 'No'], chat: bo.id })
  await fails(bo.call('openPolls.vote', { poll: id, options: ['Yes', 'No'] }), 'usage')
  await bo.call('openPolls.vote', { poll: id, options: ['Yes'] })
  expect((await bo.call('chats.read', { chat: ada.id })).messages).toMatchObject([
    { id, isPost: true, text: 'Tea?' },
  ])
  expect((await ada.call('posts.get', { post: id, pull: true })).openPoll.counts).toEqual({ Yes: 1, No: 0 })
  expect((await bo.call('feed.list', {})).filter(({ chat }) => chat)).toEqual([])
})

test('an event saves as a calendar file in which its text stays text, and an export has it with the chats and polls', async () => {
  const title = 'Tea; cake, <b>é</b>'
  const plan = {
    title,
    at: '2031-03-14T09:30+01:00',
    place: 'Here\r\nATTENDEE:x',
    details: 'a\nEND:VEVENT\0',
  }
  const { id: event } = await ada.call('events.create', { ...plan, ...places.chat })
  const lines = (await ada.call('events.file', { event })).text.replaceAll('\r\n ', '').split('\r\n')
  expect(lines).toEqual(
    expect.arrayContaining([
      'DTSTART:20310314T083000Z',
      'SUMMARY:Tea\\; cake\\, <b>é</b>',
      'LOCATION:Here ATTENDEE:x',
      'DESCRIPTION:a\\nEND:VEVENT',
    ]),
  )
  const folder = mkdtempSync(join(tmpdir(), 'kith-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  await ada.call('export.run', { path: folder })
  const { events, polls, chats, groups } = JSON.parse(readFileSync(join(folder, 'kith.json'), 'utf8'))
  expect([events[0].title, names(polls[0].votes.Yes), chats[0].messages.at(-1).text, groups[0].name]).toEqual(
    [title, ['Bo'], title, 'Club'],
  )
  expect(readFileSync(join(folder, 'index.html'), 'utf8')).not.toContain('<b>é')
})

test("a time is read in this computer's zone unless it names one, and one that is ambiguous or impossible is refused", () => {
  vi.stubEnv('TZ', 'Europe/Berlin')
  onTestFinished(() => vi.unstubAllEnvs())
  for (const text of [
    '2027-03-14 9:30',
    ' 2027-03-14t09:30:00 ',
    '2027-03-14T08:30:00.000Z',
    '2027-03-14 14:00 +0530',
  ])
    expect(iso(readTime(text)), text).toBe('2027-03-14T08:30:00.000Z')
  for (const text of [
    '',
    '03/04/2027 9:30',
    '2027-03-14',
    '2027-02-30 10:00',
    '2027-03-14 25:00',
    '2027-03-28 02:30',
    '1900-01-01 10:00',
  ])
    expect(() => readTime(text), text).toThrow(expect.objectContaining({ code: 'usage' }))
})
