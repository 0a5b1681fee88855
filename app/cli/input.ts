/** What a command takes from its surroundings. All of it is read before the node starts, so a pipe cannot jam. */
import { InvalidArgumentError, Option } from 'commander'
import { createReadStream, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import type { Readable } from 'node:stream'
import { KithError } from '../../core/base/errors.ts'
import { LIMITS } from '../../core/base/limits.ts'
import { quoted } from '../../core/base/text.ts'
import type { WholeFile } from '../../core/features/media/api.ts'
import { fileError } from '../host/file-error.ts'

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

/** A script's unset variable must not quietly mean the default. */
export function notEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('It cannot be empty.')
  return text
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN
    if (value >= least && value <= most) return value
    throw new InvalidArgumentError(`Give a whole number ${range}.`)
  }
}

export interface EncodingFlags {
  encoding?: string | undefined
}

export const encodingOption = (what = 'the file'): Option =>
  new Option('--encoding <NAME>', `read ${what} as this, such as windows-1252`)

async function readUpTo(stream: Readable, most: number, what: string): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > most) {
      throw new KithError(
        'too-large',
        `${what} is over ${most / 2 ** 20} MiB, too large for Kith. Send less.`,
      )
    }
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/**
 * UTF-8, UTF-16 with a byte order mark as Windows writes it, or what is `chosen`. Nothing is guessed, because a post
 * or a passphrase takes effect before anyone could check it. Blank space at the end is not part of the text.
 */
export async function standardInput(chosen?: string): Promise<string> {
  const bytes = await readUpTo(process.stdin, LIMITS.standardInputBytes, 'The text')
  if (chosen !== undefined)
    return (await import('../../core/base/files/text.ts')).decodeText(bytes, chosen).text.trimEnd()
  const mark = bytes.subarray(0, 2).toString('hex')
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8'
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes)
    return text.replace(/\r\n?/g, '\n').trimEnd()
  } catch {
    throw new KithError('file', 'The text is in an encoding that Kith cannot tell. Save it as UTF-8.')
  }
}

export async function textOrInput(text: string, { encoding }: EncodingFlags = {}): Promise<string> {
  return text === '-' ? standardInput(encoding) : text
}

export async function readUpload(path: string): Promise<WholeFile> {
  try {
    // The node applies the exact limit, which depends on whether this turns out to be a photo.
    const data = await readUpTo(createReadStream(path), LIMITS.photoInputBytes, quoted(path))
    return { name: basename(path), data, alt: '' }
  } catch (error) {
    throw fileError('read', path, error)
  }
}

export function saveFile(file: string, data: Uint8Array | string): void {
  try {
    writeFileSync(file, data)
  } catch (error) {
    throw fileError('write', file, error)
  }
}
