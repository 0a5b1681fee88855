/** What a tally counts and who counts it. Its id is the hash of all this, and every proof and key is bound to that. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, count, format, instant } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { peerOf } from '../../network/address.ts'

export const threshold = z.int().min(1).max(LIMITS.tallyRoll)

/** When a key is revealed. None is with fewer than `least` different participants. */
const rule = z.discriminatedUnion('type', [
  z.object({ type: z.literal('threshold'), least: threshold }),
  z.object({ type: z.literal('top'), least: threshold, few: z.int().min(1).max(LIMITS.tallyRows) }),
  z.object({ type: z.literal('median'), least: threshold, reaches: count }),
])
export type Rule = z.infer<typeof rule>

const keys = z.discriminatedUnion('type', [
  /** PDA for a ballot: the key is the value, so one ciphertext and one proof serve for both. */
  z.object({ type: z.literal('value') }),
  /** PDA: keys stay blinded. */
  z.object({ type: z.literal('blinded') }),
  /** CR-PDA: a key also travels in `width` group elements. A `rolling` tally releases keys while it is open. */
  z.object({
    type: z.literal('released'),
    width: z.int().min(1).max(LIMITS.tallyKeyPoints),
    rule,
    rolling: z.boolean(),
  }),
])

export const terms = z
  .object({
    /** A hash of what the tally is about and of who issued it. The servers learn neither. */
    binding: bytes32,
    /** The issuer's key, which signs the list of participants and the close. It is made for one tally, to hide who they are. */
    steward: bytes32,
    /** The proxy, any mixers, and the counter. The nodes of one stage share its secrets, and the first leads. */
    stages: z
      .array(z.array(z.string().max(LIMITS.addressText)).min(1).max(LIMITS.tallyReplicas))
      .min(2)
      .max(LIMITS.tallyStages),
    /** A value is a whole number below this. */
    domain: z.int().min(1).max(LIMITS.pollOptions),
    keys,
    /** With fewer participants, nothing leaves the proxy. */
    quorum: threshold,
    /** Only the issuer may read the outcome. */
    restricted: z.boolean(),
    ends: instant.optional(),
  })
  .refine(({ stages, keys }) => {
    const peers = stages.flat().map(peerOf)
    const mixersStandAlone = stages.slice(1, -1).every((stage) => stage.length === 1)
    // A key cannot be taken back, and only a threshold stays met as more comes in.
    const fits =
      keys.type !== 'released' || (peers.length === 2 && (!keys.rolling || keys.rule.type === 'threshold'))
    return new Set(peers).size === peers.length && mixersStandAlone && fits
  })
export type Terms = z.infer<typeof terms>
export const TERMS = format("tally's terms", 1, terms)

export const tallyId = z.string().regex(/^[0-9a-f]{64}$/)

export function idOfTally(value: Terms): string {
  return toHex(hash('tally-id', TERMS.encode(value)))
}

export function widthOf({ keys }: Terms): number {
  return keys.type === 'released' ? keys.width : 0
}

/** Whether its requests can wait in inboxes. Other tallies need their servers to talk back and forth. */
export function mayWait({ keys, stages }: Terms): boolean {
  return keys.type === 'value' && stages.flat().length === 2
}

/** How many submissions one participant may make. */
export function allowanceOf({ keys }: Terms): number {
  return keys.type === 'value' ? 1 : LIMITS.tallySubmissions
}

/** A negative `stage` counts from the end, so -1 is the counter. */
export function nodesOf({ stages }: Terms, stage: number): string[] {
  return stages.at(stage) ?? []
}

export function leadOf(value: Terms, stage: number): string {
  return nodesOf(value, stage)[0] ?? ''
}
