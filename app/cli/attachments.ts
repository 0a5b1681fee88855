/** Hands files to the node in parts, so that neither side holds a large one in memory. */
import { createReadStream, statSync } from 'node:fs'
import { basename } from 'node:path'
import { KithError } from '../../core/base/errors.ts'
import { LIMITS } from '../../core/base/limits.ts'
import { checkSize } from '../../core/base/text.ts'
import { fileError } from '../host/file-error.ts'
import type { Cli } from './cli.ts'
import type { EncodingFlags } from './input.ts'
import { log, warn } from './terminal.ts'

const PART_BYTES = 2 ** 20
const PROGRESS_EVERY = 20

export interface AttachFlags extends EncodingFlags {
  attach?: string[] | undefined
  alt?: string[] | undefined
  fullQuality?: boolean | undefined
}

function sizeOf(path: string): number {
  try {
    const found = statSync(path)
    if (found.isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' })
    return found.size
  } catch (error) {
    throw fileError('read', path, error)
  }
}

async function uploadFile(
  cli: Cli,
  path: string,
  bytes: number,
  fullQuality: boolean | undefined,
): Promise<string> {
  const { upload } = await cli.call('uploads.begin', { name: basename(path), bytes })
  cli.afterwards(() => cli.call('uploads.discard', { upload }))
  try {
    let at = 0
    for await (const data of createReadStream(path, { highWaterMark: PART_BYTES }) as AsyncIterable<Buffer>)
      await cli.call('uploads.write', { upload, at: (at += data.length) - data.length, data })
  } catch (error) {
    throw error instanceof KithError ? error : fileError('read', path, error)
  }
  const { notes } = await cli.call('uploads.finish', { upload, fullQuality })
  for (const note of notes) warn(`${path}: ${note}`)
  return upload
}

/** Whatever the command does not send is dropped when it ends. */
export async function uploadFiles(
  cli: Cli,
  { attach = [], alt = [], fullQuality }: AttachFlags,
): Promise<{ upload: string; alt: string }[]> {
  if (alt.length > attach.length)
    throw new KithError('usage', 'There are more descriptions than files. Give one --alt for each --attach.')
  const files = attach.map((path) => ({ path, bytes: sizeOf(path) }))
  for (const { path, bytes } of files) checkSize(path, bytes, LIMITS.largeFileBytes)
  if (files.length > LIMITS.postAttachments)
    throw new KithError(
      'too-large',
      `The limit is ${LIMITS.postAttachments} files at a time. Send the rest afterwards.`,
    )
  const uploads = []
  for (const [index, { path, bytes }] of files.entries()) {
    uploads.push({ upload: await uploadFile(cli, path, bytes, fullQuality), alt: alt[index] ?? '' })
    if (uploads.length % PROGRESS_EVERY === 0) log(`prepared ${uploads.length} of ${files.length}`)
  }
  return uploads
}
