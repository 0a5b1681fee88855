import { appendFile, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { EXPORT } from './own.ts'

/** Lists what `kith.json` does not: the files of an export that is under way, or was cut off. */
const JOURNAL = '.kith-written'
/** Only files with such a name are ever removed, even if someone has tampered with the lists. */
const LISTED = /"file": ?"(media\/([0-9a-f]{32})\.[\w+-]{1,20})"/g

const lineOf = (file: string): string => `"file":${JSON.stringify(file)}\n`

function readIfThere(path: string): Promise<string> {
  return readFile(path, 'utf8').catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    return ''
  })
}

/** The files that exports have put into one folder, so that a later one can take away what has been deleted. */
export class Written {
  readonly #folder: string
  readonly #now = new Set<string>()

  constructor(folder: string) {
    this.#folder = folder
  }

  /** Call it before writing the file. */
  note(file: string): Promise<void> {
    this.#now.add(file)
    return appendFile(join(this.#folder, JOURNAL), lineOf(file), { mode: 0o600 })
  }

  /** Call it before `kith.json` is replaced. `unread` attachments still exist, so their earlier copies stay. */
  async removeStale(unread: string[]): Promise<string[]> {
    const lists = await Promise.all(
      [EXPORT.file, JOURNAL].map((name) => readIfThere(join(this.#folder, name))),
    )
    const spared = new Set<string>()
    for (const [, file = '', id = ''] of lists.flatMap((list) => [...list.matchAll(LISTED)])) {
      if (unread.includes(id)) spared.add(file)
      else if (!this.#now.has(file)) await rm(join(this.#folder, file), { force: true })
    }
    for (const file of spared) await this.note(file)
    return [...spared]
  }

  /** Call it once `kith.json` lists the rest. */
  finish(spared: string[]): Promise<void> {
    const path = join(this.#folder, JOURNAL)
    return spared.length > 0 ? writeFile(path, spared.map(lineOf).join('')) : rm(path, { force: true })
  }
}
