import { z } from 'zod'
import { toHex } from '../../../base/bytes.ts'
import { iso } from '../../../base/clock.ts'
import { bytes32, bytesOf, count, format, instant, shortId } from '../../../base/codec.ts'
import { hash } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { lookUp, matching, type Candidate, type Kind as Named } from '../../../base/lookup.ts'
import { Part } from '../../../base/module.ts'
import { quoted } from '../../../base/text.ts'
import { keyOf, personId, type PersonId } from '../../../identity/id.ts'
import { ROW_OVERHEAD } from '../../../roles/directory/lookup-table.ts'
import type { Item } from '../../../spaces/space.ts'
import { helper } from '../../helpers/helpers.ts'
import { parts } from '../exchange/intersections.ts'
import type { Services } from '../module.ts'
import type { DirectoryView } from '../views.ts'
import { FOLDING } from './spelling.ts'
import { fieldsOf } from './typed-query.ts'

/** What the owner tells the audience, in an envelope on their wall. Each edition has a new one. */
const card = z.object({
  nonce: bytes32,
  name: z.string().min(1).max(LIMITS.name),
  at: instant,
  records: count.max(LIMITS.directoryRows),
  rowBytes: count.min(ROW_OVERHEAD).max(LIMITS.directoryRowBytes + ROW_OVERHEAD),
  columns: z.array(z.string().max(2 * LIMITS.name)).max(LIMITS.tableColumns),
  combinations: z.array(z.array(count).max(LIMITS.tableColumns)).max(LIMITS.directoryCombinations),
  /** Which spellings the table takes for the same, beside those of 0.1.0. */
  folding: count.optional(),
  /** Places in the list of columns and then combinations, from the one with most different values. */
  ranking: z
    .array(count)
    .max(LIMITS.tableColumns + LIMITS.directoryCombinations)
    .optional(),
  box: helper,
  edition: bytes32,
  /** With one, tokens are IBE-APSI's under `params`. Without, they are the owner's OPRF. */
  authority: personId.optional(),
  params: parts,
})
export const CARD = format('directory card', 1, card)
export type Card = z.infer<typeof card> & { id: string; owner: PersonId; subject: string }

/** An authority's signatures, in an envelope for one member. */
const warrants = z.object({
  directory: shortId,
  signed: z
    .array(z.object({ element: bytes32, text: z.string().max(LIMITS.bodyBytes), signature: bytesOf(48) }))
    .max(LIMITS.matchRates.tokens.most),
})
export const WARRANTS = format('authorisation', 1, warrants)
type Warrant = z.infer<typeof warrants>['signed'][number]

const DIRECTORIES: Named = { plural: 'directories', ambiguous: 'ambiguous-directory', shortestId: 8 }

/** A directory's id depends on its owner, so nobody can take over another's directory, or its signatures, by naming it. */
export function directoryId(owner: PersonId, nonce: Uint8Array): string {
  return toHex(hash('directory-id', keyOf(owner), nonce)).slice(0, 32)
}

/** The directories that this account owns or may ask, and what has been signed for it. */
export class Cards extends Part<Services> {
  receive({ id, kind, author, content }: Item): void {
    const { store, events } = this.services
    const directoryOf = (bytes: Uint8Array): string =>
      kind === 'warrants' ? WARRANTS.decode(bytes).directory : directoryId(author, CARD.decode(bytes).nonce)
    // A deletion is kept, so that an older card which is opened later does not bring the directory back.
    const sql = `INSERT OR ${content ? 'IGNORE' : 'REPLACE'} INTO directory_notes VALUES (?, ?, ?, ?, ?)`
    store.run(sql, author, id, kind, content ? directoryOf(content) : '', content ?? null)
    events.changed('matching')
  }

  /** Every card that has not been deleted, oldest first. */
  editions(): Card[] {
    const { identity, store, people } = this.services
    const sql = `SELECT author AS owner, subject, directory AS id, content FROM directory_notes WHERE kind = 'directory' AND content NOT NULL`
    return store
      .all<Pick<Card, 'owner' | 'subject' | 'id'> & { content: Uint8Array }>(sql)
      .filter(({ owner }) => owner === identity.id || people.isFriend(owner))
      .map(({ content, ...row }) => ({ ...CARD.decode(content), ...row }))
      .sort((a, b) => a.at - b.at)
  }

  all(): Card[] {
    return [...new Map(this.editions().map((each) => [each.id, each])).values()]
  }

  /** By its id, a start of that, or its name. One that is not here yet is looked for on every friend's wall. */
  async find(directory: string, { pull = false, own = false } = {}): Promise<Card> {
    const { identity, people, walls } = this.services
    const named = (): (Card & Candidate)[] =>
      this.all()
        .filter(({ owner }) => !own || owner === identity.id)
        .map((each) => ({
          ...each,
          names: [each.name],
          ownNames: each.owner === identity.id ? [each.name] : [],
        }))
    if (!own && (pull || matching(directory, named(), DIRECTORIES).length === 0))
      await walls.pull(people.followed())
    const found = lookUp(directory, named(), DIRECTORIES)
    if (found) return found
    throw new KithError(
      'not-found',
      `You ${own ? 'own' : 'can see'} no directory ${quoted(directory)}. List the directories.`,
    )
  }

  warrants({ id, authority }: Card): Warrant[] {
    const sql = `SELECT content FROM directory_notes WHERE kind = 'warrants' AND author = ? AND directory = ? ORDER BY rowid DESC LIMIT ?`
    return this.services.store
      .column<Uint8Array>(sql, authority ?? '', id, LIMITS.directoryWarrants)
      .flatMap((content) => WARRANTS.decode(content).signed)
  }

  view(found: Card): DirectoryView {
    const { identity, people, helpers, helperContacts, audiences, circles } = this.services
    const subject = found.owner === identity.id ? audiences.subjects.get(found.subject) : undefined
    const { id, name, records, columns, authority } = found
    const authorised = [...new Set(this.warrants(found).map(({ text }) => text))]
    return {
      id,
      name,
      owner: people.view(found.owner),
      records,
      columns,
      combinations: found.combinations.map((places) => places.map((place) => columns[place] ?? '')),
      audience: subject ? circles.describe(audiences.ruleOf(subject)) : null,
      folds: found.folding === FOLDING,
      edition: toHex(found.edition),
      box: helpers.view(found.box),
      stranded: found.owner === identity.id && helperContacts.isLost(found.box, 'directly'),
      authority: authority === undefined ? null : people.view(authority),
      authorised,
      permitted: authorised.flatMap((query) => {
        const fields = fieldsOf(query)
        return fields.length > 0 ? { query, fields } : []
      }),
      updated: iso(found.at),
    }
  }
}
