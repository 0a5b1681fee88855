import { createCipheriv, randomUUID } from 'node:crypto'
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'

const CIPHER_BLOCK = 16

/** All that another thread needs to use a spool. */
export interface SpoolState {
  descriptor: number
  key: Uint8Array
  size: number
}

/**
 * A file on its way in, which may be too large for memory. It has no name and its key is never stored, so a crash leaves
 * nothing readable. Counter mode lets any part be read or written.
 */
export class Spool {
  readonly state: SpoolState

  constructor(state: SpoolState) {
    this.state = state
  }

  static open(folder: string): Spool {
    const path = join(folder, `spool-${randomUUID()}`)
    const descriptor = openSync(path, 'wx+', 0o600)
    unlinkSync(path)
    return new Spool({ descriptor, key: randomBytes(KEY_BYTES), size: 0 })
  }

  get size(): number {
    return this.state.size
  }

  write(at: number, data: Uint8Array): void {
    const masked = this.#mask(at, data)
    for (let done = 0; done < masked.length;)
      done += writeSync(this.state.descriptor, masked, done, masked.length - done, at + done)
    this.state.size = Math.max(this.size, at + data.length)
  }

  read(start: number, end: number): Uint8Array {
    const masked = Buffer.alloc(Math.min(end, this.size) - start)
    readSync(this.state.descriptor, masked, 0, masked.length, start)
    return this.#mask(start, masked)
  }

  close(): void {
    closeSync(this.state.descriptor)
  }

  #mask(at: number, data: Uint8Array): Buffer {
    const counter = Buffer.alloc(CIPHER_BLOCK)
    counter.writeUIntBE(Math.floor(at / CIPHER_BLOCK), CIPHER_BLOCK - 6, 6)
    const cipher = createCipheriv('aes-256-ctr', this.state.key, counter)
    cipher.update(Buffer.alloc(at % CIPHER_BLOCK))
    return cipher.update(data)
  }
}
