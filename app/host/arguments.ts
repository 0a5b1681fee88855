/** The app's command line, which also carries its settings to a second instance and to the node's process. */
import { parseArgs } from 'node:util'
import type { HostOptions } from './host.ts'
import { isInviteLink } from './links.ts'
import { homeFrom } from './profile.ts'

export interface Launch extends Omit<HostOptions, 'log'> {
  link?: string
  /** The command that started the app, and that the app does not outlive. */
  parent?: number
  /** Start in the tray, as at login. */
  hidden?: boolean
  /** Only ask the app that has this profile to quit. */
  quit?: boolean
}

export function toArguments({ home, peers, listen = [], demo, friends, hidden, link }: Launch): string[] {
  return [
    `--home=${home}`,
    ...peers.map((peer) => `--peer=${peer}`),
    ...listen.map((address) => `--listen=${address}`),
    ...(demo === undefined ? [] : [demo ? '--demo' : '--no-demo']),
    ...(friends === undefined ? [] : [`--friends=${friends}`]),
    ...(hidden ? ['--hidden'] : []),
    ...(link === undefined ? [] : ['--', link]),
  ]
}

/** Chromium's own switches share the line, so unknown ones are passed over. */
export function fromArguments(args: string[]): Launch {
  const { tokens } = parseArgs({ args, strict: false, tokens: true, options: { home: { type: 'string' } } })
  const flags = tokens.filter((token) => token.kind === 'option')
  const has = (name: string): boolean => flags.some((flag) => flag.name === name)
  const all = (name: string): string[] => flags.flatMap((flag) => (flag.name === name && flag.value) || [])
  const link = args.find(isInviteLink)
  return {
    home: homeFrom(all('home').at(-1)),
    peers: all('peer'),
    listen: has('listen') ? all('listen') : undefined,
    // An invite is for the person, never for the visitor of the demo town.
    demo: link !== undefined || has('no-demo') ? false : has('demo') || undefined,
    friends: Number(all('friends').at(-1)) || undefined,
    parent: Number(all('parent').at(-1)) || undefined,
    hidden: has('hidden'),
    quit: has('quit'),
    link,
  }
}
