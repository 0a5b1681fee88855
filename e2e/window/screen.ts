/** A person at Kith's window: what they do, in the words that are on the screen. */
import { join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import { expect as playwright, type Locator, type Page } from '@playwright/test'

/** As generous as the other limits: it only stops a hang. */
export const expect = playwright.configure({ timeout: 90_000 })

type Scope = Page | Locator

export const button = (scope: Scope, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true })
export const box = (scope: Scope, name: string | RegExp) => scope.getByRole('textbox', { name, exact: true })

const PLACES = ['Home', 'Messages', 'Notifications', 'Friends', 'Groups', 'Photos', 'Search', 'Settings']
const WAYS: Record<string, { via?: string; link?: string; title?: string }> = {
  'Your profile': { title: 'Profile' },
  'View as': { via: 'Your profile' },
  Bookmarks: { via: 'Home' },
  Circles: { via: 'Friends' },
  Matching: { via: 'Friends', link: 'Contacts and directories' },
  Archives: { via: 'Search', link: 'Collections' },
}

export class Screen {
  page: Page
  name: string
  id = ''
  phrase: string[] = []
  /** Uncaught errors, refusals by the CSP, and requests for anything but Kith's own files. */
  readonly faults: string[] = []

  constructor(page: Page, name: string) {
    this.name = name
    this.page = page
    this.watch(page)
  }

  watch(page: Page) {
    this.page = page

    const own = page.url().split('/').slice(0, 3).join('/')
    page.on('pageerror', (error) => this.faults.push(error.message))
    page.on('console', (line) => line.type() === 'error' && this.faults.push(line.text()))
    page.on(
      'request',
      (request) =>
        request
          .url()
          .replace(/^blob:/, '')
          .startsWith(`${own}/`) || this.faults.push(request.url()),
    )
  }

  /** The page on top. The one behind an open post is still in the document. */
  get main() {
    return this.page.locator('.layer:not([inert])')
  }

  get dialog() {
    return this.page.locator('.modal').getByRole('dialog')
  }

  get composer() {
    return this.page.getByRole('region', { name: 'New post' })
  }

  link(name: string) {
    return this.page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name })
  }

  /** Follows the links that lead to a page, in a wide window. A page that WAYS does not know is looked for in Settings. */
  async go(name: string) {
    const {
      via,
      link = name,
      title = link,
    } = WAYS[name] ?? (PLACES.includes(name) ? {} : { via: 'Settings' })
    if (via) await this.go(via)
    const scope = via ? this.main : this.page.locator('.sidebar')
    await scope
      .getByRole('link', { name: new RegExp(`^${link}`) })
      .first()
      .click()
    await expect(this.page).toHaveTitle(`${title} · Kith`)
  }

  post(text: string) {
    return this.main.getByRole('article', { name: /^Post by/ }).filter({ hasText: text })
  }

  comment(text: string) {
    return this.main.getByRole('article', { name: /^Comment by/ }).filter({ hasText: text })
  }

  circle(name: string) {
    return this.main.getByRole('region', { name, exact: true })
  }

  /** Presses a button, then one item of the menu that it opens. */
  async pick(trigger: Locator, item: string) {
    await trigger.click()
    await this.page.getByRole('menuitem', { name: item, exact: true }).click()
  }

  /** Presses a dialog's button, and waits for the dialog to close. */
  async finish(action: string) {
    await button(this.dialog, action).click()
    await expect(this.dialog).toHaveCount(0)
  }

  async makeIdentity(passphrase?: string) {
    await box(this.page, 'Your name').fill(this.name)
    if (passphrase) {
      await this.page.getByLabel('Passphrase (optional)').fill(passphrase)
      await this.page.getByLabel('Passphrase again').fill(passphrase)
    }
    await button(this.page, 'Make my identity').click()
    await this.readPhrase()
  }

  async readPhrase() {
    const words = this.page.getByRole('list', { name: 'Recovery phrase' }).getByRole('listitem')
    await expect(words).toHaveCount(12)
    return (this.phrase = await words.allTextContents())
  }

  /** Types the words that are asked for, from `words`. */
  async typeWords(words = this.phrase) {
    const labels = this.page.locator('label', { hasText: /^Word \d+$/ })
    await expect(labels).toHaveCount(3)
    for (const label of await labels.allTextContents())
      await box(this.page, label).fill(words[Number(label.slice(5)) - 1])
    await button(this.page, 'Open Kith').click()
  }

  async keepPhrase() {
    await button(this.page, 'I have written them down').click()
    await this.typeWords()
    await expect(this.composer).toBeVisible()
  }

  async saveKitDespite(warning: string) {
    await this.go('Settings')
    await button(this.main, 'Save a recovery kit').click()
    await expect(this.dialog).toContainText(warning)
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.finish('Save it anyway')])
    expect(download.suggestedFilename()).toMatch(/^kith-.*kit\.txt$/)
  }

  async invite() {
    await this.go('Friends')
    await button(this.main, 'Invite a friend').click()
    const invite = await box(this.dialog, 'Invite link').inputValue()
    await this.finish('Close')
    return invite
  }

  async accept(invite: string, from: Screen) {
    await this.go('Friends')
    await button(this.main, 'Use an invite').click()
    await box(this.dialog, 'Paste the invite or link').fill(invite)
    await expect(this.dialog.getByRole('status')).toContainText(from.name)
    await this.finish('Become friends')
  }

  async makeCircle(name: string) {
    await this.go('Circles')
    await button(this.main, 'New circle').click()
    await box(this.dialog, 'Name').fill(name)
    await this.finish('Create')
  }

  async addToCircle(circle: string, friend: Screen) {
    await this.pick(button(this.circle(circle), 'Add someone'), friend.name)
    await this.finish('Add')
    await expect(this.circle(circle).getByRole('list')).toContainText(friend.name)
  }

  /** In an open audience picker: a built-in audience, or circles and people to choose any of. */
  async choose(scope: Locator, to: string | string[]) {
    await scope
      .getByRole('radiogroup')
      .getByText(typeof to === 'string' ? to : 'Choose')
      .click()
    if (typeof to === 'string') return
    const placed = button(scope.getByRole('group'), /^Remove /)
    while ((await placed.count()) > 0) await placed.first().click()
    for (const name of to) await this.addChip(scope, 'Any of', name)
  }

  addChip(scope: Locator, row: string, name: string) {
    return this.pick(button(scope.getByRole('group', { name: row }), 'Circle or person'), name)
  }

  async draft(text: string, to?: string | string[]) {
    await this.go('Home')
    await box(this.composer, 'What would you like to share?').fill(text)
    if (to === undefined) return
    await button(this.composer, /^Audience:/).click()
    await this.choose(this.composer, to)
  }

  async write(text: string, to?: string | string[]) {
    await this.draft(text, to)
    await button(this.composer, 'Post').click()
  }

  async openPost(text: string) {
    await this.go('Home')
    await this.post(text)
      .getByRole('link', { name: /comment/i })
      .click()
    await expect(this.main.getByRole('region', { name: 'Comments' })).toBeVisible()
  }

  async say(label: string | RegExp, text: string) {
    await box(this.main, label).fill(text)
    await this.page.keyboard.press('Enter')
  }

  async attach(trigger: Locator, files: Parameters<Locator['setInputFiles']>[0]) {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), trigger.click()])
    await chooser.setFiles(files)
  }

  /** Audits what is showing, and checks that it fits a narrow window. KITH_SCREENSHOTS names a folder for pictures. */
  async inspect(name: string) {
    await this.audit()
    const [folder, wide] = [process.env.KITH_SCREENSHOTS, this.page.viewportSize()]
    for (const size of [{ ...wide, width: 390 }, wide]) {
      await this.page.setViewportSize(size)
      const spill = await this.main.locator('.page').evaluate((page) => page.scrollWidth - page.clientWidth)
      expect({ name, spill }).toEqual({ name, spill: 0 })
      if (folder) await this.page.screenshot({ path: join(folder, `${name}-${size.width}.png`) })
    }
  }

  /** axe must find nothing serious, or `strictly` nothing at all, on what is showing, in either theme. Only colours differ between them. */
  async audit({ strictly = false } = {}) {
    const found = []
    for (const colorScheme of ['dark', 'light'] as const) {
      // With no motion, no colour is caught halfway through a fade.
      await this.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
      // Loading axe again for every check would take longer than the checks.
      const axeSource = (await this.page.evaluate(() => 'axe' in window)) ? ';' : undefined
      const axe = new AxeBuilder({ page: this.page, axeSource })
        .setLegacyMode()
        .options({ resultTypes: ['violations'] })
      if (colorScheme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block'])
      for (const { id, impact, nodes } of (await axe.analyze()).violations) {
        if (!strictly && impact !== 'serious' && impact !== 'critical') continue
        found.push(
          ...nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`),
        )
      }
    }
    expect(found).toEqual([])
  }
}
