/** Consistent hashing: which of a stage's nodes looks after a key. Adding a node moves only the keys that it takes. */
import { uint32, utf8 } from '../../base/bytes.ts'
import { hash } from '../../base/crypto.ts'
import { peerOf } from '../../network/address.ts'

const MARKS_PER_NODE = 64

const position = (...parts: Uint8Array[]): number =>
  Buffer.from(hash('tally-ring', ...parts)).readUIntBE(0, 6)

export function ringOf(nodes: string[]): (key: Uint8Array) => string {
  const [first = ''] = nodes
  if (nodes.length === 1) return () => first
  const marks = nodes
    .flatMap((node) =>
      Array.from({ length: MARKS_PER_NODE }, (_, n) => ({
        node,
        at: position(utf8(peerOf(node)), uint32(n)),
      })),
    )
    .sort((a, b) => a.at - b.at)
  return (key) => {
    const at = position(key)
    return (marks.find((mark) => mark.at >= at) ?? marks[0])?.node ?? first
  }
}
