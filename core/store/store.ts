import Database from 'better-sqlite3-multiple-ciphers'
import { existsSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { toHex } from '../base/bytes.ts'
import { getOrCreate } from '../base/collections.ts'
import { KithError, toKithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { renamePatiently } from '../base/files/rename.ts'
import { salvage, type Salvage } from './salvage.ts'

const MAPPED_BYTES = 2 ** 30
/** Rewriting a whole database is worth it once this share of it is unused. */
const WASTE = 1 / 10

type Value = string | number | Uint8Array | null

export interface StoreOptions {
  /** `null` keeps the database in memory. */
  path: string | null
  /** SQL scripts. The database's `user_version` counts how many have run. */
  migrations: readonly string[]
  /** Encrypts and authenticates every page, the write-ahead log's too. */
  key?: Uint8Array
  /** Set for a database whose contents can be fetched again. Damage then costs only what cannot be read. */
  salvage?: Salvage
}

/** One SQLite database, locked against every other process for as long as it is open. */
export class Store {
  /** Tells whoever mirrors rows in memory to read them again. */
  readonly rolledBack = new Emitter<void>()
  /** Damage has been found and mended since it was opened. */
  wasRebuilt = false
  readonly #options: StoreOptions
  readonly #statements = new Map<string, Database.Statement>()
  #db: Database.Database
  #isDamaged = false

  constructor(options: StoreOptions) {
    this.#options = options
    try {
      this.#db = connect(options)
    } catch (error) {
      if (!options.salvage || !isDamage(error)) throw explain(error, options.path)
      this.#db = rebuild(options)
      this.wasRebuilt = true
    }
  }

  /** `undefined` for a database in memory. */
  get folder(): string | undefined {
    return this.#options.path === null ? undefined : dirname(this.#options.path)
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#use(sql, (statement) => statement.run(...values).changes)
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#use(sql, (statement) => statement.get(...values) as Row | undefined)
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#use(sql, (statement) => statement.all(...values) as Row[])
  }

  /** The first column of every row. */
  column<T>(sql: string, ...values: Value[]): T[] {
    return this.all<Record<string, T>>(sql, ...values).map((row) => Object.values(row)[0] as T)
  }

  /** The first column of the first row. */
  value<T>(sql: string, ...values: Value[]): T | undefined {
    return this.column<T>(sql, ...values)[0]
  }

  number(sql: string, ...values: Value[]): number {
    return this.value<number | null>(sql, ...values) ?? 0
  }

  /** Whether the query finds a row. */
  has(sql: string, ...values: Value[]): boolean {
    return this.get(sql, ...values) !== undefined
  }

  /** All or nothing. Inside another transaction it is simply part of that one. */
  transaction<T>(work: () => T): T {
    if (this.#db.inTransaction) return work()
    this.run('BEGIN')
    try {
      const result = work()
      this.run('COMMIT')
      return result
    } catch (error) {
      if (this.#db.inTransaction) this.run('ROLLBACK')
      this.rolledBack.emit()
      if (!this.#isDamaged) throw error
      this.#replace()
      return this.transaction(work)
    }
  }

  /** A transaction that also survives a power cut: for what a person did, which nobody else could send again. */
  durably<T>(work: () => T): T {
    if (this.#db.inTransaction || this.#db.memory) return this.transaction(work)
    this.#db.pragma('synchronous = full')
    try {
      return this.transaction(work)
    } finally {
      this.#db.pragma('synchronous = normal')
    }
  }

  /** For reading thousands of pages at random: each then costs no system call, and the system reads ahead. */
  mapFile(): void {
    this.#db.pragma(`mmap_size = ${MAPPED_BYTES}`)
  }

  /** Gives unused pages back to the disk, and empties the write-ahead log, where deleted rows would linger. */
  scrub(): void {
    const pragma = (name: string): number => this.#db.pragma(name, { simple: true }) as number
    try {
      if (pragma('auto_vacuum')) this.#db.exec('PRAGMA incremental_vacuum')
      // A database from 0.1.0 can shrink only after it has been rewritten once.
      else if (pragma('freelist_count') > WASTE * pragma('page_count')) this.#db.exec('VACUUM')
      this.#db.pragma('wal_checkpoint(truncate)')
    } catch (error) {
      // Shrinking needs free disk, and so can fail. That is harmless, because SQLite reuses the unused pages.
      if (isDamage(error) && this.#options.salvage) this.#replace()
      else if (toKithError(error).code !== 'disk-full') throw explain(error, this.#options.path)
    }
  }

  /** Reads every page, to see whether any is damaged. */
  isSound(): boolean {
    try {
      return this.#db.pragma('quick_check(1)', { simple: true }) === 'ok'
    } catch (error) {
      if (isDamage(error)) return false
      throw error
    }
  }

  setting(name: string): string | null {
    return this.column<string>('SELECT value FROM settings WHERE name = ?', name)[0] ?? null
  }

  setSetting(name: string, value: string | null): void {
    if (value === null) this.run('DELETE FROM settings WHERE name = ?', name)
    else this.run('REPLACE INTO settings VALUES (?, ?)', name, value)
  }

  close(): void {
    this.#db.close()
  }

  #use<T>(sql: string, work: (statement: Database.Statement) => T): T {
    const attempt = (): T => work(getOrCreate(this.#statements, sql, () => this.#db.prepare(sql)))
    if (this.#isDamaged && !this.#db.inTransaction) this.#replace()
    try {
      return attempt()
    } catch (error) {
      if (!this.#options.salvage || !isDamage(error)) throw explain(error, this.#options.path)
      this.#isDamaged = true
      if (this.#db.inTransaction) throw error
      this.#replace()
      return attempt()
    }
  }

  #replace(): void {
    this.#db.close()
    this.#statements.clear()
    this.#db = rebuild(this.#options)
    this.#isDamaged = false
    this.wasRebuilt = true
    this.rolledBack.emit()
  }
}

function connect({ path, migrations, key }: StoreOptions): Database.Database {
  const db = new Database(path ?? ':memory:', { timeout: 0 })
  try {
    if (key && path) db.pragma(`key = 'raw:${toHex(key)}'`)
    db.pragma('locking_mode = exclusive')
    const version = db.pragma('user_version', { simple: true }) as number
    if (version > migrations.length) throw newerProfile()
    // On macOS only fullfsync reaches the disk itself. SQLite does not encrypt its temporary files.
    db.exec(`
      PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal; PRAGMA synchronous = full; PRAGMA fullfsync = on;
      PRAGMA secure_delete = on; PRAGMA temp_store = ${key ? 'memory' : 'file'}; PRAGMA cache_size = -8000;
      BEGIN EXCLUSIVE; COMMIT`)
    migrations.slice(version).forEach((script, index) => {
      db.transaction(() => db.exec(`${script}; PRAGMA user_version = ${version + index + 1}`))()
    })
    db.pragma('synchronous = normal')
    return db
  } catch (error) {
    db.close()
    throw error
  }
}

function rebuild(options: StoreOptions): Database.Database {
  const [path, damaged] = [`${options.path}`, `${options.path}.damaged`]
  const parts = ['-wal', '']
  for (const part of parts) if (existsSync(path + part)) renamePatiently(path + part, damaged + part)
  const db = connect(options)
  if (options.salvage) salvage(damaged, db, options.salvage)
  for (const part of [...parts, '-shm']) rmSync(damaged + part, { force: true })
  return db
}

export function newerProfile(): KithError {
  return new KithError(
    'profile-newer',
    'This profile was written by a newer version of Kith, and has been left untouched. Update Kith to open it.',
  )
}

export function damagedProfile(path: string | null, cause: unknown): KithError {
  const message = `${path} is damaged. Put back a copy of it, or come back with your phrase: kith restore`
  return new KithError('profile-damaged', message, { cause })
}

function explain(error: unknown, path: string | null): unknown {
  const { code } = error as { code?: unknown }
  if (code === 'SQLITE_BUSY') {
    const message = 'Kith is already running on this profile. Use that one, stop it, or choose another home.'
    return new KithError('profile-in-use', message)
  }
  return isDamage(error) ? damagedProfile(path, error) : error
}

function isDamage(error: unknown): boolean {
  return /^SQLITE_(NOTADB|CORRUPT)/.test(String((error as { code?: unknown }).code))
}
