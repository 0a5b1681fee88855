// `npm run test:packages`. These build and install what would be released, which takes minutes.
import suite from '../vitest.config.js'

const LIMIT_MS = 30 * 60_000

export default {
  test: {
    ...suite.test,
    include: ['e2e/packages/*.check.ts'],
    globalSetup: ['e2e/packages/build.js'],
    testTimeout: LIMIT_MS,
    hookTimeout: LIMIT_MS,
    // They share the checkout, and a punch has a real deadline.
    maxWorkers: 1,
  },
}
