#!/usr/bin/env node
// The `kith` command. It runs on Node 20 from a fresh clone, and gets whatever is missing first.
import { launch } from './launch.js'
import { IS_CHECKOUT, require } from './setup.js'

await launch(import.meta.url, async (args) => {
  const { build, holdBuild } = await import('./build.js')
  const { buildNative, buildNativeInBackground } = await import('./native.js')
  const frozen = !IS_CHECKOUT || process.env.KITH_NO_BUILD === '1'
  if (IS_CHECKOUT) holdBuild()
  if (!frozen) await build('node')
  if (!frozen) await buildNativeInBackground()
  const { main } = require('../../dist/cli.cjs')
  await main(args, async (part) => {
    if (!frozen) await (part === 'native' ? buildNative() : build(part))
  })
})
