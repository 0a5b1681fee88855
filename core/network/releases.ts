import { toHex } from '../base/bytes.ts'
import { format } from '../base/codec.ts'
import { DAY } from '../base/limits.ts'
import { coalesced } from '../base/tasks.ts'
import type { Store } from '../store/store.ts'
import { fileRef, type BlobRef, type Blobs } from './blobs.ts'
import type { Dht } from './dht.ts'
import { isInReach, type Holders, type Peer } from './holders.ts'
import { offer } from './spread.ts'

const FILE = format('deleted file', 1, fileRef)
/** A holder that stays away for longer hears of the deletion from other holders. */
const TOLD_FOR_MS = 90 * DAY

interface Services {
  store: Store
  network: Dht
  holders: Holders
  blobs: Blobs
}

interface Row {
  root: string
  ref: Uint8Array
  blocks: string | null
  told: string
}

const split = (list: string): string[] => (list ? list.split(' ') : [])

/** Tells holders to drop the files that this account has deleted: each holder once, whenever it turns up. */
export class Releases {
  readonly tell = coalesced(() => this.#tell())
  readonly #services: Services
  #isNew = false

  constructor(services: Services) {
    this.#services = services
  }

  /** Call it inside a transaction, before the file's blocks are forgotten here. */
  add(ref: BlobRef): void {
    const { store, network, blobs } = this.#services
    const values = [
      toHex(ref.root),
      FILE.encode(ref),
      blobs.blocks(ref)?.join(' ') ?? null,
      network.time.steady(),
    ]
    store.run("INSERT OR IGNORE INTO releases VALUES (?, ?, ?, '', ?)", ...values)
    this.#isNew = true
  }

  /** Whether there is a deletion that no holder has heard of. */
  get isDue(): boolean {
    return (
      this.#isNew ||
      this.#services.store.number("SELECT 1 FROM releases WHERE told = '' AND blocks NOT NULL") === 1
    )
  }

  async #tell(): Promise<void> {
    const { store, network, holders, blobs } = this.#services
    this.#isNew = false
    const sql = 'SELECT * FROM releases WHERE since > ?'
    const oldest = network.time.steady() - TOLD_FOR_MS
    for (const row of store.all<Row>(sql, oldest)) {
      const ref = FILE.decode(row.ref)
      const blocks = row.blocks === null ? await blobs.fetchBlocks(ref) : split(row.blocks)
      if (!blocks) continue
      const [told, asked] = [new Set(split(row.told)), new Set<Peer>()]
      const entries = blobs.releasing(ref, blocks).map((each) => ({ ...each, size: 0, life: 0 }))
      const failed = await offer(holders, entries, { load: () => undefined }, ({ address }) => {
        const peers = holders.closest(address).filter((peer) => isInReach(holders, peer) && !told.has(peer))
        for (const peer of peers) asked.add(peer)
        return peers
      })
      const answered = [...asked].filter((peer) => !failed.includes(peer))
      if (answered.length === 0) continue
      const values = [blocks.join(' '), [...told, ...answered].join(' '), row.root]
      store.run('UPDATE releases SET blocks = ?, told = ? WHERE root = ?', ...values)
    }
    store.run('DELETE FROM releases WHERE since <= ?', oldest)
  }
}
