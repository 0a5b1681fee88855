/** The floor under a tally's roles: how many group operations each step makes, and what libsodium alone takes for them. */
import sodium from 'libsodium-wrappers-sumo'
import { scalars, timesBase } from '../../wasm/ristretto.ts'

const OPERATIONS = [
  'crypto_scalarmult_ristretto255',
  'crypto_scalarmult_ristretto255_base',
  'crypto_core_ristretto255_add',
  'crypto_core_ristretto255_sub',
] as const
type Operation = (typeof OPERATIONS)[number]
/** A thread's processor time is known only to some milliseconds, and an addition takes a fortieth of one. */
const ROUNDS = 500

/** The multiplications and additions that `work` makes on this thread. Checks of points and signatures are not among them. */
export function operationsOf<T>(work: () => T): { result: T; made: Operation[] } {
  const made: Operation[] = []
  const originals = Object.fromEntries(OPERATIONS.map((name) => [name, sodium[name]]))
  for (const name of OPERATIONS) {
    const counted = (...args: unknown[]): unknown => {
      made.push(name)
      return Reflect.apply(originals[name] as () => unknown, sodium, args)
    }
    Object.assign(sodium, { [name]: counted })
  }
  try {
    return { result: work(), made }
  } finally {
    Object.assign(sodium, originals)
  }
}

/** Sampled all through a run, so that the floor feels the same machine as the roles do. */
export class BareCosts {
  readonly #spent = new Map<Operation, number>()
  #rounds = 0

  sample(): void {
    const [s, a, b] = [scalars.random(), timesBase(scalars.random()), timesBase(scalars.random())]
    const calls: Record<Operation, () => unknown> = {
      crypto_scalarmult_ristretto255: () => sodium.crypto_scalarmult_ristretto255(s, a),
      crypto_scalarmult_ristretto255_base: () => sodium.crypto_scalarmult_ristretto255_base(s),
      crypto_core_ristretto255_add: () => sodium.crypto_core_ristretto255_add(a, b),
      crypto_core_ristretto255_sub: () => sodium.crypto_core_ristretto255_sub(a, b),
    }
    for (const name of OPERATIONS) {
      const start = process.threadCpuUsage()
      for (let round = 0; round < ROUNDS; round++) calls[name]()
      const { user, system } = process.threadCpuUsage(start)
      this.#spent.set(name, (this.#spent.get(name) ?? 0) + (user + system) / 1000)
    }
    this.#rounds += ROUNDS
  }

  ms(made: Operation[]): number {
    return made.reduce((sum, name) => sum + (this.#spent.get(name) ?? 0), 0) / this.#rounds
  }
}
