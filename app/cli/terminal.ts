/** The only file that writes to the terminal. Whatever passes through here can no longer command it. */
import { styleText } from 'node:util'

/** Control characters but the tab, line separators, and the marks that reorder the text around them. */
const ACTIVE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu

/** A heading has a title and, fainter, details. A line break inside a line is shown, not obeyed. */
export type Line = string | { title: string; details: string }

/** Spells those characters as JSON does, so the same function keeps JSON valid and its value unchanged. */
export function visible(text: string): string {
  return text.replace(ACTIVE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

function styled(line: Line): string {
  if (typeof line === 'string') return visible(line)
  // `styleText` would leave it plain too, but only after checking its arguments for every line.
  if (!process.stdout.isTTY && !process.env.FORCE_COLOR)
    return `${visible(line.title)}  ${visible(line.details)}`
  return `${styleText('bold', visible(line.title))}  ${styleText('dim', visible(line.details))}`
}

export function printLines(lines: Line[]): void {
  process.stdout.write(lines.map((line) => `${styled(line)}\n`).join(''))
}

export function printJson(value: unknown): void {
  process.stdout.write(`${visible(JSON.stringify(value))}\n`)
}

export function log(message: string): void {
  process.stderr.write(`kith: ${visible(message)}\n`)
}

export function warn(message: string): void {
  log(`warning: ${message}`)
}

export async function flush(): Promise<void> {
  const streams = [process.stdout, process.stderr]
  await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))))
}
