/** Each benchmark must still run to its end and give figures. What they are is not checked here. */
import { expect, test } from 'vitest'
import { Home } from './support/kith.ts'
import { needs } from './support/tools.ts'
import { display } from './support/windows.ts'

const [, choices] = /choices: ([^)]*)/.exec(await new Home().text('bench', '--help'))

test.for(JSON.parse(`[${choices}]`))('bench %s --quick ends with figures', async (name, context) => {
  const home = new Home()
  if (name === 'window') {
    needs(context, 'electron')
    home.env = await display(context)
  }
  const { rows, details = [] } = await home.json('bench', name, '--quick')
  const figures = [...rows.map(({ kith }) => kith), ...details.map(({ value }) => value)]
  expect(figures.length).toBeGreaterThan(0)
  // JSON has null for a figure that is not a number.
  expect(figures.filter((figure) => !Number.isFinite(figure))).toEqual([])
})
