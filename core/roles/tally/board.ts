/**
 * A ballot's board is a channel that its servers and its readers can all find. The servers pin there what readers
 * would otherwise have to ask them, so that nobody need be online at the same time.
 */
import { z } from 'zod'
import type { Pool } from '../../../wasm/pool.ts'
import { fromHex } from '../../base/bytes.ts'
import { bytesOf, bytesUpTo, format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { SIGNATURE_BYTES, signerFrom, verify } from '../../base/keys.ts'
import { peerOf } from '../../network/address.ts'
import { claimedKeyOf } from '../peer-key.ts'
import { idOfTally, leadOf, type Terms } from './terms.ts'
import { announcements, outcome, standing, type Announcement, type Outcome, type Standing } from './wire.ts'
import { compute } from './workers.ts'

const MOST_BYTES = 4096

const news = z.discriminatedUnion('type', [
  z.object({ type: z.literal('keys'), announcements }),
  z.object({ type: z.literal('standing'), standing }),
  z.object({ type: z.literal('outcome'), outcome }),
])
export type News = z.infer<typeof news>
const NEWS = format('news of a tally', 1, news)
/** Keys have no `signature` here, because each announcement has its own. The issuer can therefore pin them too. */
const NOTICE = format(
  "notice on a tally's board",
  1,
  z.object({ news: bytesUpTo(MOST_BYTES), signature: bytesOf(SIGNATURE_BYTES).optional() }),
)

export const boardOf = (terms: Terms): Uint8Array => derive(fromHex(idOfTally(terms)), 'tally-board')

export function noticeOf(terms: Terms, content: News, peerSeed?: Uint8Array): Uint8Array {
  const bytes = NEWS.encode(content)
  const signature = peerSeed && signerFrom(peerSeed).sign('tally-notice', fromHex(idOfTally(terms)), bytes)
  return NOTICE.encode({ news: bytes, signature })
}

function open(terms: Terms, notice: Uint8Array): News {
  const { news: bytes, signature = new Uint8Array() } = NOTICE.decode(notice)
  const content = NEWS.decode(bytes)
  if (content.type === 'keys') return content
  const server = peerOf(leadOf(terms, content.type === 'standing' ? 0 : -1))
  verify(claimedKeyOf(server), signature, 'tally-notice', fromHex(idOfTally(terms)), bytes)
  return content
}

export interface Pinned {
  /** The counter's keys. */
  keys: Announcement[] | undefined
  standing: Standing | undefined
  outcome: Outcome | undefined
}

/** What the servers themselves have said. Whatever else a reader has pinned is passed over. */
export async function readBoard(pool: Pool, terms: Terms, notices: Uint8Array[]): Promise<Pinned> {
  const all = notices.flatMap((notice) => unlessRefused(() => open(terms, notice)) ?? [])
  let keys: Announcement[] | undefined
  for (const each of all) {
    if (keys || each.type !== 'keys' || each.announcements.length !== 1) continue
    keys = await compute(pool, 'combine', terms, each.announcements).then(
      () => each.announcements,
      (error: unknown) => {
        if (!(error instanceof KithError)) throw error
        return undefined
      },
    )
  }
  return {
    keys,
    standing: all
      .flatMap((each) => (each.type === 'standing' ? each.standing : []))
      .sort((a, b) => Number(b.closed) - Number(a.closed) || b.participants - a.participants)[0],
    outcome: all
      .flatMap((each) => (each.type === 'outcome' ? each.outcome : []))
      .find(({ closed }) => closed),
  }
}
