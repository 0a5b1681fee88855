/** Chen-Gong-Wee beside Park, the PE-MAP paper's scheme: one thread, one code path, taking turns. */
import bloomFilters from 'bloom-filters'
import { inG1, inG2, initCurve, mcl, randomScalar } from '../../wasm/curve.ts'
import { localEngine } from '../../wasm/engine.ts'
import { ATTRIBUTE_BYTES, DEFAULT_SUITE, type Suite } from '../../wasm/predicate.ts'
import { hintMatcher, makeHint } from '../audience/hint.ts'
import { randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { median, msOf, timed } from './measure.ts'
import { detail, row, type BenchOptions, type Detail, type Report, type Row } from './report.ts'

const KITH = DEFAULT_SUITE
const PARK: Suite = { scheme: 'park', length: KITH.length }
const WARM_UP_ROUNDS = 2
const PAPER_RECIPIENTS = 500
const PAPER_FALSE_POSITIVES = 0.01
const TRIALS_PER_HINT = 500
const ID_BYTES = 16

/** Times in milliseconds, sizes in bytes. */
type Round = Record<'encrypt' | 'issue' | 'firstSeen' | 'reused' | 'decrypt' | 'ciphertext' | 'key', number>

export async function benchPe({ quick, progress }: BenchOptions): Promise<Report> {
  await initCurve()
  const rounds = quick ? 15 : 60
  const master = randomBytes(32)
  const kith: Round[] = []
  const park: Round[] = []
  const pairings: number[] = []
  for (let round = 1; round <= WARM_UP_ROUNDS + rounds; round++) {
    progress(`Round ${round} of ${WARM_UP_ROUNDS + rounds}`)
    kith.push(await playRound(KITH, master))
    park.push(await playRound(PARK, master))
    const [p, q] = [inG1(randomScalar()), inG2(randomScalar())]
    pairings.push(await msOf(() => mcl.pairing(p, q)))
  }
  progress('Trying hints with keys that they do not hold')
  const hints = measureHints(quick ? 200_000 : 2_000_000)

  const of = (all: Round[], figure: keyof Round): number => settledMedian(all.map((round) => round[figure]))
  const beside = (metric: keyof Round, unit: string): Row =>
    row(metric, unit, of(kith, metric), of(park, metric), 'Park')
  const paperHint = Math.ceil(
    bloomFilters.BloomFilter.create(PAPER_RECIPIENTS, PAPER_FALSE_POSITIVES).size / 8,
  )
  const both = (label: string, figure: keyof Round, unit: string): Detail[] => [
    detail(`${label}, Chen-Gong-Wee`, of(kith, figure), unit),
    detail(`${label}, Park`, of(park, figure), unit),
  ]
  return {
    name: 'pe',
    rows: [
      beside('encrypt', 'ms'),
      beside('decrypt', 'ms'),
      beside('ciphertext', 'bytes'),
      row('hint', 'bytes', hints.bytes, paperHint, "the paper's filter (500 recipients, 1%)"),
    ],
    details: [
      ...both('Decrypt with a first-seen key', 'firstSeen', 'ms'),
      ...both('Decrypt with a reused key', 'reused', 'ms'),
      ...both('Make a key', 'issue', 'ms'),
      ...both('Key', 'key', 'bytes'),
      detail('One pairing', settledMedian(pairings), 'ms'),
      detail('Hint trials', hints.trials, 'trials'),
      detail('Hint false positives', (1e6 * hints.matches) / hints.trials, 'per million'),
    ],
  }
}

/** A new key opens two posts, as in a feed. `decrypt` is the mean of the two, with reading the key. */
async function playRound(suite: Suite, master: Uint8Array): Promise<Round> {
  const attribute = randomBytes(ATTRIBUTE_BYTES)
  const key = await timed(() => localEngine.issue(suite, master, attribute))
  const post = async (): Promise<{ encrypt: number; decrypt: number; bytes: number }> => {
    const sent = await timed(() => localEngine.encapsulate(suite, master, [attribute]))
    const { ciphertext, secret } = sent.value
    const opened = await timed(() => localEngine.decapsulate(suite, attribute, key.value, ciphertext))
    if (!opened.value || Buffer.compare(opened.value, secret) !== 0) {
      throw new KithError('internal', `A ${suite.scheme} key failed to open a post that was meant for it.`)
    }
    return { encrypt: sent.ms, decrypt: opened.ms, bytes: ciphertext.length }
  }
  const [first, second] = [await post(), await post()]
  return {
    encrypt: (first.encrypt + second.encrypt) / 2,
    issue: key.ms,
    firstSeen: first.decrypt,
    reused: second.decrypt,
    decrypt: (first.decrypt + second.decrypt) / 2,
    ciphertext: first.bytes,
    key: key.value.length,
  }
}

function measureHints(trials: number): { bytes: number; trials: number; matches: number } {
  let matches = 0
  let bytes = 0
  // Each hint has a new nonce, so the same strangers are independent trials against every one.
  const strangers = Array.from({ length: TRIALS_PER_HINT }, () => randomBytes(ID_BYTES))
  for (let tried = 0; tried < trials; tried += strangers.length) {
    const nonce = randomBytes(ID_BYTES)
    const keyIds = Array.from({ length: KITH.length - 1 }, () => randomBytes(ID_BYTES))
    const hint = makeHint(KITH.length, nonce, keyIds)
    const holds = hintMatcher(KITH.length, nonce, hint)
    if (!keyIds.every(holds)) throw new KithError('internal', 'A hint missed a key that it holds.')
    matches += strangers.filter(holds).length
    bytes = hint.length
  }
  return { bytes, trials, matches }
}

/** Leaves out the first rounds, in which the engine is still compiling. */
function settledMedian(values: number[]): number {
  return median(values.slice(WARM_UP_ROUNDS))
}
