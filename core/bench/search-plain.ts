/** The baseline of `bench search`: SQLite FTS5 with no privacy, behind the same kind of request. It needs no router. */
import { join } from 'node:path'
import { z } from 'zod'
import { count } from '../base/codec.ts'
import { batches } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import { readTable } from '../base/files/table.ts'
import { decodeText } from '../base/files/text.ts'
import { procedure } from '../roles/procedure.ts'
import type { Member } from '../sim/world.ts'
import { Store } from '../store/store.ts'

const asked = z.object({ match: z.string(), skip: count })
const rows = z.array(z.object({ id: count, title: z.string(), text: z.string() }))
type Rows = z.infer<typeof rows>

const INSERT = procedure('index', 'plain-insert', z.array(z.string()), z.null())
const QUERY = procedure('index', 'plain-query', asked, rows)

export const addressOf = (member: Member): string => member.node.status().addresses[0] ?? ''

export class PlainSearch {
  /** Of building, the time spent inside SQLite. */
  insertMs = 0
  readonly #store: Store
  readonly #index: Member

  constructor(index: Member) {
    const migrations = ["CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'porter unicode61')"]
    const store = (this.#store = new Store({ path: join(index.home ?? '', 'plain.db'), migrations }))
    this.#index = index
    index.node.roles.host.handle(INSERT, (texts) => {
      const start = performance.now()
      store.transaction(() => texts.forEach((text) => store.run('INSERT INTO texts VALUES (?)', text)))
      this.insertMs += performance.now() - start
      return null
    })
    const sql = `SELECT rowid AS id, 'texts.csv, row ' || rowid AS title, text FROM texts WHERE texts MATCH ? LIMIT ? OFFSET ?`
    index.node.roles.host.handle(QUERY, ({ match, skip }) =>
      store.all<Rows[number]>(sql, match, LIMITS.archivePage, skip),
    )
  }

  /** Without the texts themselves. */
  get indexBytes(): number {
    return this.#store.number('SELECT sum(length(block)) FROM texts_data')
  }

  async build(owner: Member, file: Uint8Array): Promise<void> {
    const texts = readTable(decodeText(file).text).rows.map(({ cells }) => cells.join(' '))
    for (const run of batches(
      texts,
      LIMITS.archiveBatchDocuments,
      LIMITS.archiveBatchBytes,
      ({ length }) => length,
    )) {
      await owner.node.roles.line.call(addressOf(this.#index), INSERT, run)
    }
  }

  async query(client: Member, match: string): Promise<Rows> {
    const found: Rows = []
    for (let page: Rows | undefined; !page || page.length === LIMITS.archivePage; found.push(...page)) {
      page = await client.node.roles.line.call(addressOf(this.#index), QUERY, { match, skip: found.length })
    }
    return found
  }

  close(): void {
    this.#store.close()
  }
}
