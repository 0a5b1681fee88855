/** Chen-Gong-Wee beside Park, the PE-MAP paper's scheme: one thread, one code path, taking turns on each curve. */
import bloomFilters from 'bloom-filters'
import { defaultCurve } from '../../wasm/addon.ts'
import { kemOn, type Kem } from '../../wasm/kem.ts'
import { localCurve } from '../../wasm/local.ts'
import { ATTRIBUTE_BYTES, DEFAULT_SUITE, type Suite } from '../../wasm/predicate.ts'
import { randomScalar } from '../../wasm/scalars.ts'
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

/** One scheme on one curve. */
interface Player {
  name: string
  kem: Kem
  suite: Suite
  rounds: Round[]
}

const player = (name: string, kem: Kem, suite: Suite): Player => ({ name, kem, suite, rounds: [] })

export async function benchPe({ quick, progress }: BenchOptions): Promise<Report> {
  const wasm = await localCurve('wasm')
  const onWasm = kemOn(wasm)
  const onNative = defaultCurve() === 'native' ? kemOn(await localCurve('native')) : undefined
  const kith = player('Chen-Gong-Wee', onWasm, KITH)
  const park = player('Park', onWasm, PARK)
  const native = onNative && player('Chen-Gong-Wee, native', onNative, KITH)
  const nativePark = onNative && player('Park, native', onNative, PARK)
  const players = [kith, park, native, nativePark].filter((each) => each !== undefined)
  if (!native) progress('The native curve is not built, or is switched off, so its figures are left out.')

  const rounds = quick ? 15 : 60
  const master = randomBytes(32)
  const pairings: number[] = []
  for (let round = 1; round <= WARM_UP_ROUNDS + rounds; round++) {
    progress(`Round ${round} of ${WARM_UP_ROUNDS + rounds}`)
    for (const each of players) each.rounds.push(await playRound(each, master))
    const [p = [], q = []] = [
      wasm.readG1(wasm.inG1([randomScalar()])),
      wasm.readG2(wasm.inG2([randomScalar()])),
    ]
    pairings.push(await msOf(() => wasm.pair(p, q)))
  }
  progress('Trying hints with keys that they do not hold')
  const hints = measureHints(quick ? 200_000 : 2_000_000)

  const of = ({ rounds }: Player, figure: keyof Round): number =>
    settledMedian(rounds.map((round) => round[figure]))
  const beside = (metric: keyof Round, unit: string): Row =>
    row(metric, unit, of(kith, metric), of(park, metric), 'Park')
  const paperHint = Math.ceil(
    bloomFilters.BloomFilter.create(PAPER_RECIPIENTS, PAPER_FALSE_POSITIVES).size / 8,
  )
  const each = (label: string, figure: keyof Round, unit: string, among = players): Detail[] =>
    among.map((one) => detail(`${label}, ${one.name}`, of(one, figure), unit))
  const natives = players.filter(({ kem }) => kem === onNative)
  return {
    name: 'pe',
    rows: [
      beside('encrypt', 'ms'),
      beside('decrypt', 'ms'),
      ...(native
        ? [
            row(
              'decrypt-native',
              'ms',
              of(native, 'decrypt'),
              of(kith, 'decrypt'),
              'the same scheme on mcl-wasm',
            ),
          ]
        : []),
      beside('ciphertext', 'bytes'),
      row('hint', 'bytes', hints.bytes, paperHint, "the paper's filter (500 recipients, 1%)"),
    ],
    details: [
      ...each('Encrypt', 'encrypt', 'ms', natives),
      ...each('Decrypt', 'decrypt', 'ms', natives),
      ...each('Decrypt with a first-seen key', 'firstSeen', 'ms'),
      ...each('Decrypt with a reused key', 'reused', 'ms'),
      ...each('Make a key', 'issue', 'ms'),
      ...each('Key', 'key', 'bytes', [kith, park]),
      detail('One pairing', settledMedian(pairings), 'ms'),
      detail('Hint trials', hints.trials, 'trials'),
      detail('Hint false positives', (1e6 * hints.matches) / hints.trials, 'per million'),
    ],
  }
}

/** A new key opens two posts, as in a feed. `decrypt` is the mean of the two, with reading the key. */
async function playRound({ kem, suite }: Player, master: Uint8Array): Promise<Round> {
  const attribute = randomBytes(ATTRIBUTE_BYTES)
  const key = await timed(() => kem.issue(suite, master, attribute))
  const post = async (): Promise<{ encrypt: number; decrypt: number; bytes: number }> => {
    const sent = await timed(() => kem.encapsulate(suite, master, [attribute]))
    const { ciphertext, secret } = sent.value
    const opened = await timed(() => kem.decapsulate(suite, attribute, key.value, ciphertext))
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
