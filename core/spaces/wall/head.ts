/** The head of a wall and its pages have one shape: envelopes, oldest first, and links to pages of older ones. */
import { z } from 'zod'
import { asBuffer, fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, format } from '../../base/codec.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import type { Signer } from '../../base/keys.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import { blockOf, blockSize, LAST_SEQUENCE, slotAddress, slotOf } from '../../network/record.ts'
import type { Address, Block, Slot } from '../../network/record.ts'

export const HEAD_LABEL = 'head'

export interface Page {
  envelopes: Uint8Array[]
  links: Address[]
}

const PAGE = format(
  'page of the wall',
  1,
  z.object({
    envelopes: z.array(bytesUpTo(16 * 1024)).max(128),
    links: z.array(bytes32).max(256),
    /** Of a last head: the account has been deleted, and does not move. */
    deleted: z.literal(true).optional(),
  }),
)

export function headAddress(author: PersonId): Address {
  return slotAddress(keyOf(author), HEAD_LABEL)
}

/** `before` is the head that this one replaces. */
export function encodePage({ envelopes, links }: Page, before?: Uint8Array): Uint8Array {
  const page = { envelopes, links: links.map(fromHex) }
  return before ? PAGE.revise(before, page) : PAGE.encode(page)
}

/** A head with the last sequence number retires its identity, whatever it holds. */
export function lastHead(signer: Signer, before: Slot | undefined, { deleted }: { deleted: boolean }): Slot {
  const page = before ? PAGE.decode(before.value) : { envelopes: [], links: [] }
  return slotOf(signer, HEAD_LABEL, LAST_SEQUENCE, PAGE.encode({ ...page, deleted: deleted || undefined }))
}

export const saysDeleted = ({ value }: Slot): boolean =>
  unlessRefused(() => PAGE.decode(value).deleted) ?? false

export function decodePage(bytes: Uint8Array): Page {
  const { envelopes, links } = PAGE.decode(bytes)
  return { envelopes, links: links.map(toHex) }
}

/** In a block, a page follows its length and is padded with zeros. */
export function pageToBlock(page: Page): Block {
  const bytes = encodePage(page)
  const data = Buffer.alloc(blockSize(bytes.length + 4))
  data.set(bytes, data.writeUInt32BE(bytes.length))
  return blockOf(data)
}

export function pageFromBlock(data: Uint8Array): Page {
  const end = 4 + asBuffer(data).readUInt32BE()
  if (end > data.length) throw new KithError('malformed', 'The page claims a wrong length.')
  return decodePage(data.subarray(4, end))
}
