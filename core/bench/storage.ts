/** How far a family's disks go, how much a deletion gives back, and what a new friend costs an old account. */
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { batches } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { World, type Member } from '../sim/world.ts'
import { detail, type BenchOptions, type Detail, type Report } from './report.ts'

const MEGABYTE = 2 ** 20
const FILE_BYTES = 250_000
const FULL = { megabytes: 32, posts: 2000, friends: 300 }
const QUICK = { megabytes: 4, posts: 100, friends: 5 }

const sum = (numbers: number[]): number => numbers.reduce((all, each) => all + each, 0)
const onDisk = ({ home }: Member): number =>
  sum(readdirSync(home ?? '').map((name) => statSync(join(home ?? '', name)).size))

async function fill(world: World, megabytes: number): Promise<Detail[]> {
  const family: Member[] = []
  for (let count = 0; count < 5; count++) family.push(await world.person(`Relative ${count}`))
  const [author, ...others] = family as [Member, ...Member[]]
  for (const member of family) await member.call('network.setBudget', { bytes: megabytes * MEGABYTE })
  for (const other of others) await world.befriend(author, other)
  for (const other of others) await other.call('sync', {})
  const restart = async (): Promise<number[]> => {
    // A database's log is emptied when it is closed, and would otherwise count as used.
    for (const other of others) await other.stop()
    const sizes = others.map(onDisk)
    for (const other of others) await other.start()
    await world.heal()
    return sizes
  }
  const empty = await restart()
  const posts: string[] = []
  for (let replicas = Infinity; replicas >= 2;) {
    const attachments = [{ name: 'file.bin', data: randomBytes(FILE_BYTES) }]
    const posted = await author.call('posts.create', { text: '', attachments })
    posts.push(posted.id)
    replicas = posted.replicas
  }
  const { room } = await author.call('storage.get', {})
  const full = await restart()
  for (const post of posts) await author.call('posts.delete', { post })
  const returned = (await restart()).map(
    (size, index) => ((full[index] ?? 0) - size) / ((full[index] ?? 0) - (empty[index] ?? 0)),
  )
  return [
    detail(
      'Files with two other holders',
      ((posts.length - 1) * FILE_BYTES) / room.held,
      "times one node's share",
    ),
    detail('Disk given back by deleting them, at the least', 100 * Math.min(...returned), '%'),
  ]
}

async function grow(world: World, size: typeof FULL, progress: BenchOptions['progress']): Promise<Detail[]> {
  await world.holder({ onDisk: false })
  const options = { mode: 'command', onDisk: false } as const
  const author = await world.person('Author', options)
  const texts = Array.from({ length: size.posts }, (_, index) => `Post ${index}`)
  let last = ''
  for (const run of batches(texts, 100))
    last = (await Promise.all(run.map((text) => author.call('posts.create', { text }))))[0]?.id ?? ''
  await author.call('posts.edit', { post: last, text: 'Edited' })
  progress(`${size.posts} posts are written.`)
  const uploads: number[] = []
  let read = 0
  for (let count = 1; count <= size.friends; count++) {
    const friend = await world.person(`Friend ${count}`, options)
    const { invite } = await friend.call('invite.create', {})
    const before = author.station.traffic.sent
    await author.call('invite.accept', { invite })
    uploads.push(author.station.traffic.sent - before)
    if (count === size.friends) {
      await friend.call('friends.list', { pull: true })
      read = (await friend.call('feed.list', { from: author.id, pull: true, limit: size.posts })).length
    }
    await friend.stop()
    if (count % 50 === 0) progress(`${count} friends are added.`)
  }
  const [first = 0, ...later] = uploads
  const { vaultSync } = author.node.account
  return [
    detail('The vault', vaultSync.bytes / 1e6, 'MB'),
    detail('Uploaded for the first friend after the edit', first / 1e3, 'kB'),
    detail('Uploaded for each later one, on average', sum(later) / later.length / 1e3, 'kB'),
    detail('The same, at the most', Math.max(...later) / 1e3, 'kB'),
    detail('Read by the last friend', read, `of ${size.posts} posts`),
  ]
}

export async function benchStorage({ quick, progress }: BenchOptions): Promise<Report> {
  const size = quick ? QUICK : FULL
  const inWorld = (work: (world: World) => Promise<Detail[]>): Promise<Detail[]> => {
    const world = new World({ realistic: true })
    return work(world).finally(() => world.stop())
  }
  const filled = await inWorld((world) => fill(world, size.megabytes))
  const grown = await inWorld((world) => grow(world, size, progress))
  return { name: 'storage', rows: [], details: [...filled, ...grown] }
}
