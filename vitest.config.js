import { defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

/** Vitest starts with the largest files, and these are small but slow, so one would run alone at the end. */
const SLOW = /\/(window|reach)\.test\.ts$/

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId))
  }
}

/**
 * By default V8 marks the whole heap every few megabytes of buffers, which was a third of the work of tests with
 * files. Node refuses to start on a flag that it does not know, so these are only for the version that has them.
 */
const FEWER_COLLECTIONS = process.versions.node.startsWith('24.')
  ? ['--external-memory-accounted-in-global-limit', '--initial-old-space-size=512']
  : []

export default defineConfig({
  test: {
    include: ['{app,core,wasm,e2e,sgx-helper}/**/*.test.{ts,tsx}'],
    // Generous, because no test asserts a time: these only stop a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    // Loading libp2p and starting threads take longer than most files do, so each worker does both once.
    isolate: false,
    execArgv: FEWER_COLLECTIONS,
    sequence: { sequencer: SlowFirst },
    setupFiles: process.env.KITH_FREEZE ? ['e2e/formats/collect.ts'] : [],
    // Types are stripped by Node itself, so tests load the same modules as worker threads do.
    experimental: { viteModuleRunner: false, nodeLoader: false },
  },
})
