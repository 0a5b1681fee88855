/** Heavy steps, run on the node's pool. A folder lists its steps as the default export of a file `*-worker.ts`. */
import { availableParallelism } from 'node:os'
import type { Pool } from '../../wasm/pool.ts'
import { workerFile, type ThreadOptions } from '../../wasm/thread.ts'
import { batches } from './collections.ts'
import { KithError } from './errors.ts'

export const THREADS = availableParallelism()

/** Below this, a second thread costs more than it saves. Above the other, one job would hold up the rest. */
const [LEAST_RUN, LONGEST_RUN] = [16, 256]

type Steps = Record<string, (...args: never[]) => unknown>

type Compute<S extends Steps> = <Name extends keyof S & string>(
  pool: Pool,
  name: Name,
  ...args: Parameters<S[Name]>
) => Promise<Awaited<ReturnType<S[Name]>>>

/** Typed calls to the steps of `worker`, beside the module `url`. Those named in `own` get a thread of their own. */
export function stepsOf<S extends Steps>(
  worker: string,
  url: string,
  own: { [Name in keyof S]?: ThreadOptions } = {},
): Compute<S> {
  const file = workerFile(worker, url).href
  const compute = (pool: Pool, name: string, ...args: unknown[]): Promise<unknown> =>
    pool.run({ file, name, args }, own[name]).catch((error: KithError) => {
      // An error loses its class between threads.
      throw error.name === 'KithError' ? new KithError(error.code, error.message) : error
    })
  return compute as Compute<S>
}

/** Gives `items` to `work` in runs, all under way at once, and joins the results in order. */
export async function spread<In, Out>(items: In[], work: (run: In[]) => Promise<Out[]>): Promise<Out[]> {
  const length = Math.min(LONGEST_RUN, Math.max(LEAST_RUN, Math.ceil(items.length / THREADS)))
  return (await Promise.all(batches(items, length).map(work))).flat()
}
