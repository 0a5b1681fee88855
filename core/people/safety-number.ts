import { asBuffer } from '../base/bytes.ts'
import { hash } from '../base/crypto.ts'
import { keyOf, type PersonId } from '../identity/id.ts'

interface Party {
  id: PersonId
  agreement: Uint8Array
}

/** Thirty digits for each person's keys, so faking one half needs a second preimage and not just a collision. */
export function safetyNumber(a: Party, b: Party): string {
  const half = ({ id, agreement }: Party): string => {
    const digest = asBuffer(hash('safety-number', keyOf(id), agreement))
    return Array.from({ length: 6 }, (_, group) =>
      String(digest.readUIntBE(5 * group, 5) % 100_000).padStart(5, '0'),
    ).join(' ')
  }
  return [half(a), half(b)].sort().join(' ')
}
