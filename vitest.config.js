import { defaultExclude, defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

/** Vitest starts with the largest files, and these are small but slow, so one would run alone at the end. */
const SLOW = /\/(window|town)\.test\.ts$/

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
    projects: [
      // Loading libp2p and starting threads take longer than most files do, so each worker does both once.
      { extends: true, test: { name: 'shared', isolate: false, exclude: ['{e2e,sgx-helper}/**'] } },
      // Some of these watch modules as they load, or change the environment, so each gets a new process.
      { extends: true, test: { name: 'alone', exclude: ['{app,core,wasm}/**'] } },
    ],
    execArgv: FEWER_COLLECTIONS,
    sequence: { sequencer: SlowFirst },
    setupFiles: process.env.KITH_FREEZE ? ['e2e/formats/collect.ts'] : [],
    // Types are stripped by Node itself, so tests load the same modules as worker threads do.
    experimental: { viteModuleRunner: false, nodeLoader: false },
  },
})
