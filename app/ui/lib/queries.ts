import { keepPreviousData, QueryClient, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { useEffect } from 'react'
import type { Input, Method, Output } from '../../../core/api.ts'
import type { Topic } from '../../../core/base/events.ts'
import { bridge, call, quietly, withShell } from './node.ts'
import type { ShellState } from './types.ts'

export const queries = new QueryClient({
  defaultOptions: {
    // The node is on this device, and says when an answer has gone stale.
    queries: { networkMode: 'always', retry: false, staleTime: Infinity, gcTime: 60_000 },
    mutations: { networkMode: 'always' },
  },
})

/** The methods, by the start of their names, whose answers a topic can change. */
const AFFECTED: Record<Topic, RegExp> = {
  status: /^(status|network|storage)/,
  // Names and faces are everywhere.
  people: /^(?!archives\.search|media|groups\.link|local|invite|identity\.(?!move)|keychain|limits|shell)/,
  feed: /^(feed|albums|pictures|bookmarks|groups\.feed|posts|profile|unread|wall)/,
  groups: /^(groups\.(?!link)|unread|requests)/,
  bookmarks: /^bookmarks/,
  archives: /^archives\.list/,
  matching: /^(match\.requests|mutual|contacts|interests|directories|unread)/,
  tallies: /^(polls|counts|trends|reports)/,
  threads: /^(threads|posts)/,
  messages: /^(messages|pictures|chats|unread)/,
  notices: /^(notices|requests|unread|posts)/,
}

let changes = 0

/** Goes up with every change, so an answer that came with the present count is still true. */
export const changeCount = (): number => changes

const CALM_MS = 120
const BUSY_MS = 800

/** Refetches what the node says has changed: at once after a quiet spell, and ever less often during a flood. */
export function followChanges(): void {
  const topics = new Set<Topic>()
  let resting = false
  const flush = (rest: number): void => {
    resting = topics.size > 0
    if (!resting) return
    const patterns = [...topics].map((topic) => AFFECTED[topic])
    topics.clear()
    const refetched = queries.invalidateQueries({
      predicate: ({ queryKey }) => patterns.some((pattern) => pattern.test(String(queryKey[0]))),
    })
    // A slow answer is not overtaken for ever, and one that hangs holds nothing up for long.
    const patience = new Promise((resolve) => setTimeout(resolve, BUSY_MS))
    void Promise.race([refetched, patience]).then(() =>
      setTimeout(flush, rest, Math.min(rest * 1.5, BUSY_MS)),
    )
  }
  quietly(
    bridge.then(({ kith }) =>
      kith.subscribe((event) => {
        if (event.type !== 'changed') return
        topics.add(event.topic)
        if (event.topic !== 'status') changes++
        if (!resting) setTimeout(flush, 0, CALM_MS)
        resting = true
      }),
    ),
  )
}

export function refresh(method: Method): Promise<void> {
  return queries.invalidateQueries({ queryKey: [method] })
}

interface Options<T> {
  /** An answer that is known to be current, which spares the first call. */
  known?: T
  enabled?: boolean
  /** Keep showing the answer to the previous input until the new one has come. */
  steady?: boolean
  /** Ask again on every visit, for an answer of which no event tells. */
  fresh?: boolean
}

export function useKith<M extends Method>(
  method: M,
  input: Input<M>,
  { known, enabled, steady, fresh }: Options<Output<M>> = {},
): UseQueryResult<Output<M>> {
  return useQuery<Output<M>>({
    queryKey: [method, input],
    queryFn: () => call(method, input),
    enabled,
    initialData: known,
    ...(steady && { placeholderData: keepPreviousData }),
    ...(fresh && { gcTime: 0 }),
  })
}

/** Asks the network for news of one thing in the background. What it finds arrives as a change. */
export function usePull<M extends 'threads.get' | 'profile.get' | 'groups.get' | 'chats.get' | 'albums.get'>(
  method: M,
  input: Input<M>,
): void {
  const key = JSON.stringify(input)
  useEffect(() => quietly(call(method, { ...(JSON.parse(key) as Input<M>), pull: true })), [method, key])
}

export function useShellState(): UseQueryResult<ShellState> {
  return useQuery({ queryKey: ['shell'], queryFn: () => withShell((shell) => shell.state()) })
}

/** True until the node has tried the peers that it knows. Having none in reach is no news before that. */
export function useIsJoining(): boolean {
  const joined = (): Promise<boolean> => withShell((shell) => shell.joined()).then(() => true)
  return useQuery({ queryKey: ['shell', 'joined'], queryFn: joined }).isPending
}
