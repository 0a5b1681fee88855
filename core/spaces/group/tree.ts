/**
 * A Merkle tree of numbered leaves, kept in blobs. A blob's reference holds its hash, so reading a leaf from a
 * signed root proves it, and a new version shares every node that has not changed.
 */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { count, format } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { blobRef, type BlobRef } from '../../network/blobs.ts'
import type { Services } from './module.ts'

const BRANCH_LEAVES = 64
const MOST_BRANCHES = 256
const NODES_REMEMBERED = 512
const NODE = format("group's tree", 1, z.array(z.tuple([count, blobRef])).max(MOST_BRANCHES))

type Node = ReadonlyMap<number, BlobRef>
/** `undefined` takes a leaf away. */
export type Leaves = Map<number, Uint8Array | undefined>

const branchOf = (leaf: number): number => Math.floor(leaf / BRANCH_LEAVES)

/** Records that no peer has just now are asked for again at the next pull. */
export function unlessUnreachable(error: unknown): false {
  if (error instanceof KithError && error.code === 'unreachable') return false
  throw error
}

export class Tree extends Part<Services> {
  readonly #nodes = new Map<string, Node>()

  /** Any of a group's blobs. A copy stays on this device. */
  async fetch(ref: BlobRef, most: number = LIMITS.groupNodeBytes): Promise<Uint8Array> {
    const data = await this.services.blobs.get(ref, most, { keep: 'copy' })
    if (data) return data
    throw new KithError('unreachable', "No peer has the group's records just now. Try again later.")
  }

  /** A blob that lists ids or marks of 16 bytes each. */
  async ids(ref: BlobRef | undefined): Promise<string[]> {
    return (ref && toHex(await this.fetch(ref, LIMITS.groupListBytes)).match(/.{32}/g)) ?? []
  }

  /** Has this device keep a blob alive from now on, and `depth` levels under it: 2 for a whole tree. */
  async adopt(ref: BlobRef, adopted: Set<string>, depth = 0): Promise<void> {
    if (adopted.has(toHex(ref.root))) return
    adopted.add(toHex(ref.root))
    const data = await this.services.blobs.get(ref, LIMITS.groupListBytes, { keep: 'wall' })
    if (!data || depth === 0) return
    const children = NODE.decode(data).map(([, child]) => child)
    if (depth === 1) await Promise.all(children.map((leaf) => this.adopt(leaf, adopted)))
    else for (const branch of children) await this.adopt(branch, adopted, depth - 1)
  }

  async leaf(root: BlobRef, leaf: number): Promise<Uint8Array | undefined> {
    const ref = (await this.#node((await this.#node(root)).get(branchOf(leaf)))).get(leaf)
    return ref && this.fetch(ref)
  }

  /** Every leaf from `from` to just before `to`, which must both start a branch. */
  async range(root: BlobRef, from: number, to: number): Promise<Uint8Array[]> {
    const leaves: Uint8Array[] = []
    for (const [number, branch] of await this.#node(root)) {
      if (number < branchOf(from) || number >= branchOf(to)) continue
      leaves.push(...(await Promise.all([...(await this.#node(branch)).values()].map((r) => this.fetch(r)))))
    }
    return leaves
  }

  /** Reads what a change needs. The function that it gives saves the new tree, inside the caller's transaction. */
  async prepare(root: BlobRef | undefined, leaves: Leaves): Promise<() => BlobRef> {
    const top = new Map(await this.#node(root))
    const branches = await Promise.all(
      [...Map.groupBy(leaves, ([leaf]) => branchOf(leaf))].map(async ([number, changed]) => ({
        number,
        changed,
        node: new Map(await this.#node(top.get(number))),
      })),
    )
    return () => {
      for (const { number, changed, node } of branches) {
        for (const [leaf, data] of changed) {
          if (data) node.set(leaf, this.services.blobs.put(data))
          else node.delete(leaf)
        }
        if (node.size > 0) top.set(number, this.services.blobs.put(NODE.encode([...node])))
        else top.delete(number)
      }
      return this.services.blobs.put(NODE.encode([...top]))
    }
  }

  async #node(ref: BlobRef | undefined): Promise<Node> {
    if (!ref) return new Map()
    const name = toHex(ref.root) + toHex(ref.key)
    const node = this.#nodes.get(name) ?? new Map(NODE.decode(await this.fetch(ref)))
    if (this.#nodes.size >= NODES_REMEMBERED) this.#nodes.clear()
    this.#nodes.set(name, node)
    return node
  }
}
