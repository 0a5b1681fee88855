// `npm run check` and `npm run format`, on the same Node and packages as the tests. Both take paths.
import { launch } from './launch.js'
import { attempt } from './setup.js'

const PRETTIER = 'node_modules/prettier/bin/prettier.cjs'
const STEPS = {
  format: (paths) => [[PRETTIER, '--write', '--log-level=warn', ...paths]],
  check: (paths) => [
    [PRETTIER, '--check', ...paths],
    ['node_modules/eslint/bin/eslint.js', '--max-warnings=0', ...paths],
    ['node_modules/typescript/bin/tsc'],
    ['node_modules/dependency-cruiser/bin/dependency-cruiser.mjs', 'app', 'core', 'wasm'],
    ['node_modules/knip/bin/knip.js', '--treat-config-hints-as-errors'],
    ['app/launcher/translate.js', 'check'],
  ],
}

await launch(import.meta.url, async ([name, ...paths]) => {
  for (const step of STEPS[name](paths.length > 0 ? paths : ['.'])) {
    if (!(await attempt(process.execPath, step))) process.exitCode = 1
  }
})
