import type { Locator } from '@playwright/test'
import { expect, type Screen } from './screen.ts'

const MOST_TABS = 120

/** A person who has no mouse. Nothing here clicks, or moves the focus by script. */
export class Keyboard {
  readonly screen: Screen

  constructor(screen: Screen) {
    this.screen = screen
  }

  async press(...keys: string[]) {
    for (const key of keys) await this.screen.page.keyboard.press(key)
  }

  /** Presses `key` until the focus is on `target`, or inside it. */
  async reach(target: Locator, key = 'Tab') {
    await expect(target).toBeAttached()
    for (let presses = 0; presses < MOST_TABS; presses++) {
      if (await target.evaluate((element) => element.contains(document.activeElement))) return
      await this.press(key)
    }
    throw new Error(`${key} does not reach ${String(target)}.`)
  }

  async use(target: Locator, key = 'Enter') {
    await this.reach(target)
    await this.press(key)
  }

  async type(target: Locator, text: string) {
    await this.reach(target)
    await this.screen.page.keyboard.type(text)
  }

  /** Opens a list of people, and takes the one of this name. */
  async choose(trigger: Locator, name: string) {
    await this.use(trigger)
    await this.type(this.screen.page.getByRole('searchbox', { name: 'Type a name' }), name)
    await expect(this.screen.page.getByRole('menuitem', { name })).toHaveAttribute('data-focused')
    await this.press('Enter')
  }

  async attach(trigger: Locator, files: Parameters<Locator['setInputFiles']>[0]) {
    const [chooser] = await Promise.all([this.screen.page.waitForEvent('filechooser'), this.use(trigger)])
    await chooser.setFiles(files)
  }

  async finish(action: string) {
    await this.use(this.screen.dialog.getByRole('button', { name: action, exact: true }))
    await expect(this.screen.dialog).toHaveCount(0)
  }

  async go(name: string) {
    await this.use(this.screen.page.locator('.sidebar').getByRole('link', { name }))
    await expect(this.screen.page).toHaveTitle(`${name} · Kith`)
  }
}
