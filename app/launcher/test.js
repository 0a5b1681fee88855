// `npm test` and its siblings: sets up, builds, and runs tiers of tests. Other arguments are Vitest's, such as a file's name.
import { launch } from './launch.js'
import { ROOT, say } from './setup.js'

const TIERS = {
  quick: 'vitest.config.js',
  slow: 'e2e/vitest.config.js',
  homes: 'e2e/homes/vitest.config.js',
  packages: 'e2e/packages/vitest.config.js',
}
const TIERS_FLAG = '--tiers='

/** Whatever fails outside a test (an import, a hook, a stray rejection) counts as a failure too. */
function tally(vitest) {
  const modules = vitest.state.getTestModules()
  const tests = modules.flatMap((module) => [...module.children.allTests()])
  const suites = modules.flatMap((module) => [module, ...module.children.allSuites()])
  const inState = (state) => tests.filter((test) => test.result().state === state)
  const broken = suites.filter((suite) => suite.errors().length > 0)
  return {
    passed: inState('passed').length,
    failed: inState('failed').length + broken.length + vitest.state.getUnhandledErrors().length,
    skipped: [...inState('skipped'), ...inState('pending')],
  }
}

await launch(import.meta.url, async (args) => {
  const chosen = args.findLast((arg) => arg.startsWith(TIERS_FLAG))
  const tiers = chosen?.slice(TIERS_FLAG.length).split(',') ?? ['quick']
  if (!tiers.every((tier) => Object.hasOwn(TIERS, tier)))
    throw new Error(`The tiers are ${Object.keys(TIERS).join(', ')}.`)

  const { build, holdBuild } = await import('./build.js')
  holdBuild()
  await build('node')
  await (await import('./native.js')).buildNative()
  if (tiers.some((tier) => tier !== 'quick')) await build('ui')
  process.chdir(ROOT)
  // Every test sees this one build, whatever is edited while they run.
  process.env.KITH_NO_BUILD = '1'

  const { parseCLI, startVitest } = await import('vitest/node')
  const { filter, options } = parseCLI([
    'vitest',
    'run',
    ...args.filter((arg) => !arg.startsWith(TIERS_FLAG)),
  ])
  let [passed, failed] = [0, 0]
  const skipped = []
  for (const tier of tiers) {
    // A filter may match files in only one tier. A run in which nothing passes at all fails below.
    const settings = { ...structuredClone(options), config: TIERS[tier], run: true, passWithNoTests: true }
    const vitest = await startVitest('test', filter, settings)
    await vitest.close()
    const counts = tally(vitest)
    passed += counts.passed
    failed += counts.failed
    skipped.push(...counts.skipped)
  }

  if (!options.testNamePattern) {
    for (const test of skipped)
      console.log(`Skipped: ${test.fullName} (${test.result().note ?? 'did not run'})`)
  }
  if (!chosen && passed + failed === 0) say('No quick test ran. "npm run test:all" has the slower ones too.')
  if (failed > 0 || passed === 0 || (skipped.length > 0 && process.env.KITH_NO_SKIPS === '1'))
    process.exitCode = 1
  const line = `${passed} passed, ${failed} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ''}\n`
  process.stdout.write(line, () => process.exit())
})
