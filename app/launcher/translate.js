// `npm run translate`, on a Node that can run TypeScript.
import { launch } from './launch.js'

await launch(import.meta.url, async (args) => (await import('../locales/tool/command.ts')).translate(args))
