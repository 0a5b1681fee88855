/** What the downloads of Facebook and Instagram have in common. */
import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import { instant } from '../../base/codec.ts'

/** They write each byte of UTF-8 as a character of its own. Text that is already right is left alone. */
function repaired(text: string): string {
  const bytes = Buffer.from(text, 'latin1')
  return bytes.toString('latin1') === text && isUtf8(bytes) ? bytes.toString() : text
}

export const words = z
  .string()
  .nullable()
  .transform((text) => repaired(text ?? ''))
export const seconds = z
  .number()
  .transform((value) => Math.round(value * 1000))
  .pipe(instant)

/** The list under whichever of these keys a file has. */
export const listUnder = (json: unknown, ...keys: string[]): unknown[] | undefined =>
  keys.map((key) => (Object(json) as Record<string, unknown>)[key]).find((value) => Array.isArray(value))
