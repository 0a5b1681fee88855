// `npm run test:homes`. These put real nodes behind real routers, which takes root and some minutes.
import suite from '../vitest.config.js'

export default {
  test: {
    ...suite.test,
    include: ['e2e/homes/*.check.ts'],
    testTimeout: 15 * 60_000,
    // One of them runs 21 nodes.
    maxWorkers: 1,
  },
}
