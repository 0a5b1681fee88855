/** The recovery kit: a page of text with the phrase, and peers to ask for everything else. */
import type { Identity } from './identity.ts'

export const MOST_PEERS = 50
const NO_PEERS =
  'This kit names no other computer, so to come back you will need an invite from a friend as well. Save it again once you have a friend.'

export function writeKit({ id, phrase }: Identity, peers: string[]): string {
  return [
    'Kith recovery kit',
    '',
    'Whoever has this page can read everything of yours, and post as you. Keep it on paper or somewhere locked.',
    'To come back, choose "Restore" in Kith and paste all of it, or run: kith restore < this-file',
    '',
    ...(peers.length === 0 ? [NO_PEERS, ''] : []),
    `Id: ${id}`,
    `Phrase: ${phrase}`,
    ...peers.slice(0, MOST_PEERS).map((peer) => `Peer: ${peer}`),
    '',
  ].join('\n')
}

/** Takes a kit, however its lines have been wrapped, or the phrase alone. */
export function readKit(text: string): { phrase: string; peers: string[] } {
  const phrase = /phrase\s*:(.*?)(?=peer\s*:|$)/is.exec(text)?.[1] ?? text
  const peers = [...text.matchAll(/peer\s*:\s*(\/\S+)/gi)].flatMap(([, address]) => address ?? [])
  return { phrase, peers: peers.slice(0, MOST_PEERS) }
}
