/** Data of any length, as encrypted and padded blocks that only someone with its reference can find or read. */
import pLimit from 'p-limit'
import { z } from 'zod'
import { concat, fromHex, toHex, uint32 } from '../base/bytes.ts'
import { bytes32, bytesUpTo, count, format } from '../base/codec.ts'
import { derive, KEY_BYTES, randomBytes, seal, SEAL_OVERHEAD, unseal } from '../base/crypto.ts'
import { KithError, unlessRefused } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { inTurn } from '../base/turns.ts'
import type { Part } from './ledger.ts'
import { blockOf, blockSize, type Address, type DhtRecord } from './record.ts'
import type { Keeping, Records } from './records.ts'
import { isReleasedBy, nonceFor, releaseToken } from './release.ts'

const ADDRESS_BYTES = 32
const INDEX = 0xffffffff
const [, , USUAL_BLOCK, MEDIA_BLOCK] = LIMITS.blockSizes
/** What each block of a file carries, but for its last. */
export const FILE_CHUNK_BYTES = MEDIA_BLOCK - SEAL_OVERHEAD
const FETCHED_AT_ONCE = 16

export interface FileSource {
  size: number
  read(start: number, end: number): Uint8Array
}

/** `root` is the only block, or with `indexed` the block that lists the others. */
export const blobRef = z.object({
  key: bytes32,
  root: bytes32,
  size: count.max(LIMITS.blobBytes),
  indexed: z.boolean(),
})
export const fileRef = blobRef.extend({ size: count.max(LIMITS.largeFileBytes) })
export type BlobRef = z.infer<typeof blobRef>

/** What a container of fixed size carries: its payload, or the blob that has it. */
const PARCEL = format('parcel', 1, z.union([bytesUpTo(LIMITS.bodyBytes), blobRef]))

const chunkKey = (key: Uint8Array, index: number): Uint8Array => derive(key, 'blob-chunk', uint32(index))

const sealBlock = (key: Uint8Array, plain: Uint8Array, nonce?: Uint8Array): DhtRecord =>
  blockOf(seal(key, plain, blockSize(plain.length + SEAL_OVERHEAD), nonce))

function listed(ref: BlobRef, indexBlock: Uint8Array): Address[] {
  const list = unseal(chunkKey(ref.key, INDEX), indexBlock)
  // Every chunk but the last is full, so a small blob cannot make us fetch many blocks.
  const most = Math.ceil(ref.size / (USUAL_BLOCK - SEAL_OVERHEAD))
  if (list.length % ADDRESS_BYTES !== 0 || list.length / ADDRESS_BYTES > most) {
    throw new KithError('malformed', 'The list of blocks does not fit the size of the data.')
  }
  return toHex(list).match(/.{64}/g) ?? []
}

function blocksOf(ref: BlobRef, indexBlock: Uint8Array | undefined): Address[] | undefined {
  const chunks = !ref.indexed ? [] : indexBlock && unlessRefused(() => listed(ref, indexBlock))
  return chunks && [toHex(ref.root), ...chunks]
}

function joined(ref: BlobRef, chunks: (Uint8Array | undefined)[], first = 0): Uint8Array | undefined {
  if (!chunks.every((chunk) => chunk !== undefined)) return undefined
  const data = concat(...chunks.map((chunk, index) => unseal(chunkKey(ref.key, first + index), chunk)))
  if (data.length !== ref.size)
    throw new KithError('malformed', 'The data is not as long as it claims to be.')
  return data
}

export class Blobs {
  readonly #records: Records
  readonly #ownerSecret: Uint8Array

  /** `ownerSecret` is shared by the account's devices, and lets each of them release its files. */
  constructor(records: Records, ownerSecret: Uint8Array) {
    this.#ownerSecret = ownerSecret
    this.#records = records
  }

  /** Saves the blocks here. They leave with the next flush. */
  put(data: Uint8Array, { part }: { part?: Part } = {}): BlobRef {
    const key = randomBytes(KEY_BYTES)
    const save = (index: number, plain: Uint8Array): Uint8Array => {
      const block = sealBlock(chunkKey(key, index), plain)
      this.#records.put(block, 'blocks', part)
      return fromHex(block.address)
    }
    const step = USUAL_BLOCK - SEAL_OVERHEAD
    if (data.length <= step) return { key, root: save(0, data), size: data.length, indexed: false }
    const chunks = Array.from({ length: Math.ceil(data.length / step) }, (_, index) =>
      save(index, data.subarray(index * step, (index + 1) * step)),
    )
    return { key, root: save(INDEX, concat(...chunks)), size: data.length, indexed: true }
  }

  /** Cuts a file into blocks that this account can release, and hands them to `keep` one at a time. */
  async putFile(source: FileSource, keep: (block: DhtRecord) => void): Promise<BlobRef> {
    const [key, { size }] = [randomBytes(KEY_BYTES), source]
    const save = (index: number, plain: Uint8Array): Uint8Array => {
      const blockKey = chunkKey(key, index)
      const block = sealBlock(blockKey, plain, nonceFor(releaseToken(this.#ownerSecret, blockKey)))
      keep(block)
      return fromHex(block.address)
    }
    if (size <= FILE_CHUNK_BYTES) return { key, root: save(0, source.read(0, size)), size, indexed: false }
    const chunks: Uint8Array[] = []
    for (let at = 0; at < size; at += FILE_CHUNK_BYTES)
      chunks.push(await inTurn(() => save(chunks.length, source.read(at, at + FILE_CHUNK_BYTES))))
    return { key, root: save(INDEX, concat(...chunks)), size, indexed: true }
  }

  /** What `count` blocks of a file carry, from the block `first` on. `undefined` when one cannot be had just now. */
  async chunks(
    ref: BlobRef,
    first: number,
    count: number,
    options: Keeping,
  ): Promise<Uint8Array | undefined> {
    const root = await this.#records.block(toHex(ref.root), options)
    if (!root) return undefined
    const addresses = (ref.indexed ? listed(ref, root) : [toHex(ref.root)]).slice(first, first + count)
    const blocks = await Promise.all(addresses.map((address) => this.#records.block(address, options)))
    const size = Math.max(0, Math.min(count * FILE_CHUNK_BYTES, ref.size - first * FILE_CHUNK_BYTES))
    return joined({ ...ref, size }, blocks, first)
  }

  /** `undefined` when a block cannot be had just now. A blob that is damaged or longer than `most` throws. */
  async get(ref: BlobRef, most: number, options: Keeping = {}): Promise<Uint8Array | undefined> {
    if (ref.size > most)
      throw new KithError('too-large', 'The data is larger than anything that Kith writes here.')
    const root = await this.#records.block(toHex(ref.root), options)
    if (!root) return undefined
    const blocks = ref.indexed
      ? await Promise.all(listed(ref, root).map((address) => this.#records.block(address, options)))
      : [root]
    return joined(ref, blocks)
  }

  /** The addresses of a blob's blocks, the root first. `undefined` when the list of them is not here. */
  blocks(ref: BlobRef): Address[] | undefined {
    const root = ref.indexed ? this.#records.get(toHex(ref.root)) : undefined
    return blocksOf(ref, root?.kind === 'block' ? root.data : undefined)
  }

  /** As `blocks`, fetching the list if need be. */
  async fetchBlocks(ref: BlobRef): Promise<Address[] | undefined> {
    return blocksOf(ref, await this.#records.block(toHex(ref.root)))
  }

  /** Has this account keep a blob alive from now on. A block that cannot be had just now is left for another time. */
  async takeOver(ref: BlobRef, part: Part): Promise<void> {
    await this.#records.block(toHex(ref.root), { keep: part })
    const fetch = async (address: Address): Promise<void> =>
      void (await this.#records.block(address, { keep: part }))
    await pLimit(FETCHED_AT_ONCE).map(this.blocks(ref) ?? [], fetch)
  }

  /** The tokens that release a file's `blocks`. Holders accept them only if this account made the file. */
  releasing(ref: BlobRef, blocks: Address[]): { address: Address; release: Uint8Array }[] {
    return blocks.map((address, place) => {
      const index = !ref.indexed ? 0 : place === 0 ? INDEX : place - 1
      return { address, release: releaseToken(this.#ownerSecret, chunkKey(ref.key, index)) }
    })
  }

  /** False for a file that was made before there were tokens. */
  canRelease(ref: BlobRef): boolean {
    const root = this.#records.get(toHex(ref.root))
    return !root || this.releasing(ref, [root.address]).every(({ release }) => isReleasedBy(root, release))
  }

  /** At most `room` bytes that stand for `payload`, however long it is. */
  pack(payload: Uint8Array, room: number, part: Part = 'text'): Uint8Array {
    if (payload.length > LIMITS.bodyBytes)
      throw new KithError('too-large', 'That is too long to send. Shorten it.')
    const inline = PARCEL.encode(payload)
    return inline.length <= room ? inline : PARCEL.encode(this.put(payload, { part }))
  }

  /** `undefined` when the payload cannot be had just now. */
  async unpack(packed: Uint8Array, options: Keeping = {}): Promise<Uint8Array | undefined> {
    const parcel = PARCEL.decode(packed)
    return parcel instanceof Uint8Array ? parcel : this.get(parcel, LIMITS.bodyBytes, options)
  }

  /** As `unpack`, from our copies alone. */
  unpackHere(packed: Uint8Array): Uint8Array | undefined {
    const parcel = PARCEL.decode(packed)
    if (parcel instanceof Uint8Array) return parcel
    const addresses = parcel.size > LIMITS.bodyBytes ? undefined : this.blocks(parcel)
    const records = addresses?.slice(Number(parcel.indexed)).map((address) => this.#records.get(address))
    return (
      records &&
      joined(
        parcel,
        records.map((each) => (each?.kind === 'block' ? each.data : undefined)),
      )
    )
  }

  /**
   * Drops our copies of the blocks that `packed` stands for, if it has any. Someone else's reference may point at
   * a blob of ours, so `own` is only for a reference that is known not to.
   */
  forgetPacked(packed: Uint8Array, options: { own: boolean }): void {
    const parcel = PARCEL.decode(packed)
    if (!(parcel instanceof Uint8Array)) this.forget(parcel, options)
  }

  /** Drops our copies of a blob's blocks. */
  forget(ref: BlobRef, options: { own: boolean }): void {
    const root = this.#records.get(toHex(ref.root))
    if (root?.kind !== 'block') return
    // A reference may come from anyone, so it removes only blocks that its key really opens.
    const opens = (address: Address, index: number): boolean => {
      const block = this.#records.get(address)
      return (
        block?.kind === 'block' &&
        unlessRefused(() => unseal(chunkKey(ref.key, index), block.data)) !== undefined
      )
    }
    if (!opens(root.address, ref.indexed ? INDEX : 0)) return
    const chunks = ref.indexed ? (unlessRefused(() => listed(ref, root.data)) ?? []) : []
    this.#records.forget([root.address, ...chunks.filter(opens)], options)
  }
}
