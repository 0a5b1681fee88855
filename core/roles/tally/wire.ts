/** What participants, issuers and servers ask of a tally's servers. Mixers answer as proxies. */
import { z } from 'zod'
import { bytes32, bytesOf, bytesUpTo, count } from '../../base/codec.ts'
import { SIGNATURE_BYTES } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { procedure, type Procedure, type Traits } from '../procedure.ts'
import { tallyId as tally, terms } from './terms.ts'

const elements = (most: number): z.ZodType<Uint8Array, Uint8Array> => bytesUpTo(32 * most)
const signature = bytesOf(SIGNATURE_BYTES)
const hidden = elements(1 + LIMITS.tallyKeyPoints)
const key = bytesUpTo(255)
const batch = <T>(each: z.ZodType<T>): z.ZodType<T[]> => z.array(each).max(LIMITS.tallyBatch)

const announcement = z.object({ keys: hidden, proof: elements(2 + LIMITS.tallyKeyPoints), signature })
export type Announcement = z.infer<typeof announcement>
export const announcements = z.array(announcement).max(LIMITS.tallyStages)

export const submission = z.object({
  pseudonym: bytes32,
  points: elements(5 + LIMITS.tallyKeyPoints),
  proof: elements(2 + 2 * LIMITS.pollOptions),
  signature,
})
export type Submission = z.infer<typeof submission>

/** `place` is random. It orders a batch, and lets whoever gets an item twice take it once. */
const placed = z.object({ place: bytesOf(16), item: elements(7 + LIMITS.tallyKeyPoints) })
export type Placed = z.infer<typeof placed>

/** Entries of one row with the same `tag` count once. */
const entry = z.object({
  row: bytes32,
  tag: bytesUpTo(32),
  value: count.max(LIMITS.pollOptions - 1),
  hidden: hidden.optional(),
})
export type Entry = z.infer<typeof entry>

const claim = z.object({ row: bytes32, hidden })
export type Claim = z.infer<typeof claim>

/** `key` is blinded in PDA. `values[v]` is how many gave the value v. */
const rows = z.array(z.object({ key, values: z.array(count).max(LIMITS.pollOptions) })).max(LIMITS.tallyRows)
export type Row = z.infer<typeof rows>[number]

/** `omitted` counts the smallest rows, for which there was no room. */
export const outcome = z.object({ closed: z.boolean(), participants: count, rows, omitted: count })
export type Outcome = z.infer<typeof outcome>

export const standing = z.object({ closed: z.boolean(), participants: count })
export type Standing = z.infer<typeof standing>

const about = z.object({ tally })
const done = z.null()

function forBoth<I, O>(verb: string, input: z.ZodType<I>, output: z.ZodType<O>, traits?: Traits): Both<I, O> {
  return {
    proxy: procedure('proxy', verb, input, output, traits),
    counter: procedure('counter', verb, input, output, traits),
  }
}
type Both<I, O> = Record<'proxy' | 'counter', Procedure<I, O>>

/** It marks a ballot whose servers may be away, and so use its board. `onward` is the counter's inbox. */
export const mail = z.object({ onward: bytes32.optional() })
export type Mail = z.infer<typeof mail>

/**
 * `later` is what the stages after this one announced. With `mail` it may be empty, and is then read from the board.
 * The answer has this stage's announcement before those.
 */
export const OPEN = forBoth(
  'open',
  z.object({ terms, later: announcements, mail: mail.optional() }),
  announcements,
  {
    opens: true,
    turn: -2,
  },
)
/** From another node of the same stage to its lead. */
export const SHARE = forBoth('share', about, z.object({ seed: bytes32, announcements }))
export const HAND = forBoth('hand', z.object({ tally, items: batch(placed) }), done)
/** Tells the next stage that the whole batch has been handed over. A counter with an inbox gets its `last` items here, which saves a wait. */
export const FINISH = forBoth('finish', z.object({ tally, standing, last: batch(placed).optional() }), done, {
  turn: 1,
})

export const ENROL = procedure(
  'proxy',
  'enrol',
  z.object({ tally, serial: count.max(0xffffffff), roll: elements(LIMITS.tallyRoll), signature }),
  done,
  { turn: -1 },
)
export const KEYS = procedure('proxy', 'keys', about, announcements)
/** `repeats` were accepted before. `held` says that the next server is away, and the proxy keeps the ballot for it. */
export const SUBMIT = procedure(
  'proxy',
  'submit',
  z.object({ tally, submissions: z.array(submission).min(1).max(LIMITS.tallySubmissionsAtOnce) }),
  z.object({ repeats: count, held: z.boolean() }),
)
export const CLOSE = procedure('proxy', 'close', z.object({ tally, signature }), done, { turn: 1 })
/** Also has the proxy pass on whatever is due. */
export const STANDING = procedure('proxy', 'standing', about, standing)
/** From the lead to another proxy. With `close`, that one hands the lead all that it has. */
export const GATHER = procedure('proxy', 'gather', z.object({ tally, close: z.boolean() }), count)
export const CHECK = procedure(
  'proxy',
  'check',
  z.object({ tally, claims: batch(claim) }),
  batch(z.boolean()),
)
export const REVEAL = procedure(
  'proxy',
  'reveal',
  z.object({ tally, claims: batch(claim) }),
  batch(key.nullable()),
)

/** From the counter that decrypted them to the one that keeps their rows. */
export const FILE = procedure('counter', 'file', z.object({ tally, entries: batch(entry) }), done)
export const TABLE = procedure('counter', 'table', about, z.object({ rows, omitted: count }))
export const OUTCOME = procedure(
  'counter',
  'outcome',
  z.object({ tally, signature: signature.optional() }),
  outcome,
)
