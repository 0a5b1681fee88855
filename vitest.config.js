import { defaultExclude, defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

/** Vitest starts with the largest files, and these are small but slow, so one would run alone at the end. */
const SLOW = /\/(window|reach)\.test\.ts$/

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId))
  }
}

export default defineConfig({
  test: {
    // The quick tier. Of e2e it has the checks that start no process and no window.
    include: [
      '{app,core,wasm}/**/*.test.{ts,tsx}',
      'e2e/{formats/vectors,profiles/profiles,released/released,threat-models}.test.ts',
    ],
    exclude: [...defaultExclude, '**/*.slow.test.*'],
    // Generous, because no test asserts a time: these only stop a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    setupFiles: process.env.KITH_FREEZE ? ['e2e/formats/collect.ts'] : [],
    // Types are stripped by Node itself, so tests load the same modules as worker threads do.
    experimental: { viteModuleRunner: false, nodeLoader: false },
  },
})
