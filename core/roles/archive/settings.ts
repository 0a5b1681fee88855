import { z } from 'zod'

/** The paper's switches. */
export const settings = z.object({
  /** `shared` allows bit-sliced storage. `each` gives every document hashes of its own, which hides likeness. */
  hashes: z.enum(['shared', 'each']),
  router: z.boolean(),
  privateRetrieval: z.boolean(),
  /** With private retrieval, hides from the owner how many documents matched. */
  dummyKeys: z.boolean(),
})
export type Settings = z.infer<typeof settings>
