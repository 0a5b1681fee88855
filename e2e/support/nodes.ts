/** Nodes in the test's own process, for the people and helpers around the one under test. They cost no command's start. */
import { onTestFinished } from 'vitest'
import { KithNode } from '../../core/node.ts'
import { logOf } from './log.ts'

/** It lives in memory, and stops when the test ends. With a `name`, it has an identity. */
export async function startNode(mode: 'serve' | 'command', name?: string, peers: string[] = []) {
  const node = await KithNode.start({
    home: null,
    mode,
    loopback: true,
    peers,
    log: logOf(name ?? 'a holder'),
  })
  onTestFinished(() => node.stop())
  await node.joined
  if (name) await node.call('identity.create', { name, length: 2 })
  return node
}

export const addressOf = (node: KithNode) => node.status().addresses[0]
