import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { holder, person } from './support/kith.ts'
import { scratch } from './support/processes.ts'
import { openDesktop } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

const RELATIVES = ['Bo', 'Cy', 'Di', 'Eve']

test('one introduction makes five people friends, who chat, settle a day and plan an event, with never two online', async (context) => {
  const { address } = await holder()
  const homes = {}
  for (const name of ['Ada', ...RELATIVES]) homes[name] = await person(name, '--peer', address)
  /** One person opens Kith, does something, and closes it once all of that has left. Eve lives in another zone. */
  async function visit(name, work) {
    const { app, page } = await openDesktop(context, homes[name], ['--no-demo'], {
      TZ: name === 'Eve' ? 'Asia/Tokyo' : 'UTC',
    })
    const screen = new Screen(page, name)
    await work(screen, app)
    await expect.poll(async () => (await homes[name].call('status')).waiting).toBe(0)
    expect(screen.faults).toEqual([])
    await app.close()
  }
  const message = (screen, text) =>
    screen.main.getByRole('article', { name: /^Message by/ }).filter({ hasText: text })
  const tick = async (screen, names) => {
    for (const name of names) await screen.dialog.getByText(name, { exact: true }).click()
  }
  const openChat = async (screen) => {
    await screen.go('Messages')
    await screen.main.getByRole('link', { name: /^Cousins/ }).click()
  }
  const fourFriends = async (screen) => {
    await screen.go('Friends')
    await expect(screen.main.getByRole('region', { name: '4 friends' })).toBeVisible()
  }
  const vote = async (screen, day) => {
    await button(screen.main, new RegExp(`^${day}`)).click()
    await expect(button(screen.main, new RegExp(`^${day}`))).toHaveAttribute('aria-pressed', 'true')
  }

  const invites = {}
  for (const name of RELATIVES) invites[name] = (await homes.Ada.json('invite')).invite
  for (const name of RELATIVES) await homes[name].json('accept', invites[name])

  await visit('Ada', async (ada) => {
    await fourFriends(ada)
    await button(ada.main, 'Introduce friends').click()
    await tick(ada, RELATIVES)
    await ada.audit()
    await ada.finish('Introduce')
    await ada.go('Messages')
    await button(ada.main, 'New chat').click()
    await box(ada.dialog, 'Name').fill('Cousins')
    await tick(ada, RELATIVES)
    await ada.finish('Start the chat')
    await ada.say('Write a message', 'Shall we have a picnic?')
    await expect(message(ada, 'picnic')).toContainText('Stored')
    await button(ada.main, 'New poll').click()
    await box(ada.dialog, 'Question').fill('Which day?')
    await box(ada.dialog, 'Options, one on each line').fill('Saturday\nSunday')
    await ada.finish('Ask')
    await vote(ada, 'Sunday')
  })

  for (const name of RELATIVES) {
    await visit(name, async (screen) => {
      await screen.go('Friends')
      await button(screen.main.getByRole('region', { name: /^Introduced by .Ada/ }), 'Approve all').click()
      await screen.finish('Say yes')
      await openChat(screen)
      await vote(screen, 'Saturday')
      if (name !== 'Cy') await vote(screen, 'Sunday')
      if (name !== 'Bo') return
      for (const text of ['I will bring beard', 'Wrong chat, sorry'])
        await screen.say('Write a message', text)
      await screen.pick(button(message(screen, 'Wrong chat'), 'Message options'), 'Delete')
      await screen.finish('Delete')
      await screen.pick(button(message(screen, 'beard'), 'Message options'), 'Edit')
      await box(screen.dialog, 'Your message').fill('I will bring bread')
      await screen.finish('Save')
      await expect(screen.main.getByRole('log')).toContainText('This message was deleted')
    })
  }

  await visit('Ada', async (ada) => {
    await openChat(ada)
    await expect(button(ada.main, /^Sunday/).locator('strong')).toHaveText('4')
    await expect(button(ada.main, /^Saturday/)).toContainText('Cy')
    await expect(message(ada, 'I will bring bread')).toContainText('Edited')
    await expect(ada.main.getByRole('log')).toContainText('This message was deleted')
    await expect(ada.main.getByRole('log')).not.toContainText(/beard|Wrong chat/)
    await button(ada.main, 'Close the poll').click()
    await ada.finish('Close the poll')
    await button(ada.main, 'New event').click()
    await box(ada.dialog, 'What is happening?').fill('Picnic on Sunday')
    await ada.dialog.getByLabel('When').fill('2037-06-14T12:00')
    await box(ada.dialog, 'Where').fill('The weir')
    await ada.audit()
    await ada.finish('Invite')
    await expect(ada.main.getByRole('region', { name: 'Event' })).toContainText('12:00')
    await ada.audit()
  })

  for (const name of RELATIVES) {
    await visit(name, async (screen, app) => {
      await fourFriends(screen)
      await openChat(screen)
      const event = screen.main.getByRole('region', { name: 'Event' })
      await event.getByText(name === 'Cy' ? 'Not going' : 'Going', { exact: true }).click()
      await expect(event.getByRole('list', { name: 'Answers' })).toContainText(name)
      if (name !== 'Eve') return
      await expect(event).toContainText(/(9|21):00.*GMT\+9.*Going \(3\).*Not going \(1\)/)
      await expect(button(screen.main, /^Sunday/)).toBeDisabled()
      const file = join(scratch(), 'picnic.ics')
      await app.evaluate(
        ({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ canceled: false, filePath })),
        file,
      )
      await button(event, 'Save to my calendar').click()
      await expect(() => expect(readFileSync(file, 'utf8')).toContain('DTSTART:20370614T120000Z')).toPass()

      await screen.go('Search')
      await screen.main.getByRole('searchbox').fill('bread')
      await screen.main.getByRole('link', { name: /I will bring bread/ }).click()
      await expect(message(screen, 'I will bring bread')).toHaveAttribute('aria-current', 'true')
    })
  }
}, 600_000)
