/** `node e2e/profiles/freeze.ts VERSION` keeps a profile as this version writes it. Its people are fictional. */
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { create } from 'tar'
import { World } from '../../core/sim/world.ts'
import { contentsOf } from './contents.ts'

const name = join(import.meta.dirname, process.argv[2])
const home = mkdtempSync(join(tmpdir(), 'kith-'))
const world = new World({ realistic: true })
await world.holder()
const [ada, bo] = [await world.person('Ada', { home, mode: 'command' }), await world.person('Bo')]
await world.befriend(ada, bo)
await ada.call('circles.add', { circle: 'Family', who: [bo.id] })
const attachments = [{ name: 'recipe.txt', data: Buffer.from('Eggs and sugar') }]
const { id } = await ada.call('posts.create', { text: 'Crème brûlée', to: 'Family', attachments })
await bo.call('posts.create', { text: 'Back home', warning: 'Travel' })
await bo.call('feed.list', { pull: true })
await bo.call('threads.comment', { post: id, text: 'Save me some' })
await bo.call('messages.send', { who: ada.id, text: 'Sunday?' })
await ada.call('sync', {})
await ada.call('local.set', { key: 'draft', value: 'Unfinished' })
writeFileSync(`${name}.json`, `${JSON.stringify(await contentsOf(ada), null, 2)}\n`, { flag: 'wx' })
await world.stop()
await create({ gzip: true, portable: true, file: `${name}.tar.gz`, cwd: home }, readdirSync(home))
rmSync(home, { recursive: true })
