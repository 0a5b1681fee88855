// `npm run test:slow`: every *.test.ts that the quick tier leaves out.
import { defaultExclude } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'
import quick from '../vitest.config.js'

/** Processes and windows go last, so that a fault in core shows before the tests that would only echo it. */
class ProcessesLast extends BaseSequencer {
  async sort(files) {
    const isLate = ({ moduleId }) => moduleId.includes('/e2e/')
    return (await super.sort(files)).sort((a, b) => isLate(a) - isLate(b))
  }
}

export default {
  test: {
    ...quick.test,
    include: ['{app,core,wasm}/**/*.slow.test.{ts,tsx}', '{e2e,sgx-helper}/**/*.test.ts'],
    exclude: [...defaultExclude, ...quick.test.include.filter((pattern) => pattern.startsWith('e2e/'))],
    // The helpers in e2e/support add their hooks when they are loaded, so each file must load them anew.
    isolate: true,
    pool: 'forks',
    // Generous, because no test asserts a time: these only stop a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    sequence: { sequencer: ProcessesLast },
  },
}
