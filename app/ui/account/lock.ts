import { useEffect } from 'react'
import { call, quietly } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'

/** The local setting with the minutes of idleness after which Kith locks. */
export const IDLE_MINUTES = 'lock-after'
const LOOK_MS = 5000
const SIGNS_OF_LIFE = ['keydown', 'pointerdown', 'pointermove', 'wheel']

/** The window loads afresh, so that it holds nothing that was shown. */
export function lock(): Promise<void> {
  return call('identity.lock', {}).then(() => location.reload())
}

/** It goes by the time of day, which unlike a timer runs on while the computer sleeps. */
export function useIdleLock(canLock: boolean): void {
  const minutes = Number(useKith('local.get', { key: IDLE_MINUTES }, { enabled: canLock }).data)
  useEffect(() => {
    if (!canLock || !minutes) return
    let active = Date.now()
    const done = new AbortController()
    const isOverdue = (): boolean => Date.now() - active >= minutes * 60_000
    const look = (): void => void (isOverdue() && quietly(lock()))
    for (const sign of SIGNS_OF_LIFE)
      addEventListener(sign, () => (isOverdue() ? look() : (active = Date.now())), {
        capture: true,
        passive: true,
        signal: done.signal,
      })
    const timer = setInterval(look, LOOK_MS)
    return () => (done.abort(), clearInterval(timer))
  }, [canLock, minutes])
}
