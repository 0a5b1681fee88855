import { codeOf } from '../lib/node.ts'

/** Having to wait for the other person is no failure: the question's `outcome` call tells the screen the rest. */
export function unlessQueued<T>(asking: Promise<T>): Promise<T | undefined> {
  return asking.catch((error: unknown) => {
    if (codeOf(error) === 'pending') return undefined
    throw error
  })
}
