/** Copies what can still be read of a damaged database into a sound one with the same tables. */
import Database from 'better-sqlite3-multiple-ciphers'

export interface Salvage {
  /**
   * Tables whose rows are useful one by one. The others are grouped by the start of their names, and kept whole or
   * not at all.
   */
  loose: string[]
  /** SQL that makes what was kept consistent. */
  after: string
}

/** Returns whether every row could be read. */
function copy(from: Database.Database, to: Database.Database, table: string, order = ''): boolean {
  try {
    const rows = from.prepare<[], unknown[]>(`SELECT * FROM ${table} ${order}`).raw()
    const marks = rows.columns().map(() => '?')
    const insert = to.prepare(`INSERT OR IGNORE INTO ${table} VALUES (${marks.join()})`)
    for (const row of rows.iterate()) insert.run(...row)
    return true
  } catch {
    return false
  }
}

export function salvage(path: string, to: Database.Database, { loose, after }: Salvage): void {
  const from = new Database(path)
  const tables = to.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all()
  const familyOf = (table: string): string => (loose.includes(table) ? table : (table.split('_')[0] ?? ''))
  try {
    for (const table of loose) {
      // Reading stops at a bad page, so what lies beyond it is read from the other end.
      if (!copy(from, to, table)) copy(from, to, table, 'ORDER BY rowid DESC')
    }
    const others = tables.filter((table) => !loose.includes(table))
    for (const family of Map.groupBy(others, familyOf).values()) {
      if (!family.every((table) => copy(from, to, table)))
        for (const table of family) to.exec(`DELETE FROM ${table}`)
    }
    to.exec(after)
  } finally {
    from.close()
  }
}
