// npm runs this before it packs Kith or installs it from git, so that an installed copy comes built.
import { launch } from './launch.js'
import { say } from './setup.js'

const { _PACOTE_NO_PREPARE_: fromGit, npm_command, npm_config_global, npm_config_install_links } = process.env

// npm would link to its temporary clone, delete that, and report success.
if (fromGit && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  say('To install from git with --global, npm also needs --install-links. Add it and try again.')
  process.exit(1)
}

await launch(import.meta.url, async () => {
  const { build, buildAll } = await import('./build.js')
  await buildAll()
  await build('types')
  // After a plain `npm install` in a checkout, the first start builds it in the background.
  if (fromGit || !['install', 'ci'].includes(npm_command)) await (await import('./native.js')).buildNative()
})
