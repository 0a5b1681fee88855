import { toHex } from '../../../base/bytes.ts'
import { hash, randomBytes } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { DAY, LIMITS } from '../../../base/limits.ts'
import type { PersonId } from '../../../identity/id.ts'
import type { Services } from '../module.ts'
import { checkSize } from '../toolkit/protocol.ts'

/** Counts a request against a friend's daily allowance. One repeat is free, as it may come directly and by mail. */
export function charge(
  { store, clock }: Services,
  person: PersonId,
  rate: keyof typeof LIMITS.matchRates,
  request: Uint8Array,
  elements: number,
): void {
  const { most, daily, least } = LIMITS.matchRates[rate]
  checkSize(elements, most)
  const digest = toHex(hash('match-request', request))
  store.transaction(() => {
    store.run('DELETE FROM match_charges WHERE at < ?', clock.now() - DAY)
    const sql = 'SELECT count(*) FROM match_charges WHERE person = ? AND rate = ? AND digest GLOB ?'
    const earlier = store.number(sql, person, rate, `${digest}/*`)
    const cost = earlier === 1 ? 0 : Math.max(least, elements)
    const values = [person, rate, `${digest}/${toHex(randomBytes(8))}`, clock.now(), cost]
    store.run('INSERT INTO match_charges VALUES (?, ?, ?, ?, ?)', ...values)
    const total = 'SELECT sum(cost) FROM match_charges WHERE person = ? AND rate = ?'
    if (store.number(total, person, rate) > daily)
      throw new KithError('busy', 'You have asked them as much as a day allows. Try again tomorrow.')
  })
}
