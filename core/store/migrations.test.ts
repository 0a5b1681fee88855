import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { PROFILE_MIGRATIONS } from './migrations/index.ts'
import { Store } from './store.ts'

/** Fills a database that has had only so many migrations, and opens it with all of them. */
function upgraded(count, statements) {
  const folder = mkdtempSync(join(tmpdir(), 'kith-'))
  const path = join(folder, 'profile.db')
  const old = new Store({ path, migrations: PROFILE_MIGRATIONS.slice(0, count) })
  for (const sql of statements) old.run(sql)
  old.close()
  const store = new Store({ path, migrations: PROFILE_MIGRATIONS })
  onTestFinished(() => (store.close(), rmSync(folder, { recursive: true })))
  return store
}

test('posts and archives of 0.1.0 keep their wall or group, and a group’s posts can still be answered', () => {
  const post = (id, group, content) =>
    `INSERT INTO posts (id, author, time, envelope, public, history, unread, revision, group_id, seed, content)
     VALUES ('${id}', 'kith1bo', 1, '', 0, 0, 0, 0, ${group}, x'5eed', ${content})`
  const store = upgraded(11, [
    post('on a wall', 'NULL', "x'01'"),
    post('in a group', "'c1ab'", "x'01'"),
    post('deleted', "'c1ab'", 'NULL'),
    "INSERT INTO archives VALUES ('a', 'kith1bo', NULL, 1, 0, x'01'), ('b', 'kith1bo', 'c1ab', 1, 0, x'01')",
  ])
  expect(store.all('SELECT id, space, own_channel FROM posts ORDER BY serial')).toEqual([
    { id: 'on a wall', space: 'kith1bo', own_channel: 1 },
    { id: 'in a group', space: 'c1ab', own_channel: 0 },
    { id: 'deleted', space: 'c1ab', own_channel: 0 },
  ])
  expect(store.all('SELECT id, space, kind, author, hex(seed) AS seed FROM items')).toEqual([
    { id: 'in a group', space: 'c1ab', kind: 'post', author: 'kith1bo', seed: '5EED' },
  ])
  expect(store.column('SELECT space FROM archives ORDER BY id')).toEqual(['kith1bo', 'c1ab'])
})

test('a vote that was waiting stays, and is given up no later than it would have been', () => {
  const store = upgraded(19, [
    `INSERT INTO tally_outbox VALUES ('lunch', x'', 1, 'waiting', x'01', NULL, 500),
       ('supper', x'', 0, 'told', x'01', NULL, 100)`,
    "INSERT INTO archive_sites VALUES ('gate', 'a', x'01', 'clients', NULL, 7, 7)",
  ])
  expect(store.column('SELECT state FROM tally_outbox ORDER BY tally')).toEqual(['waiting', 'told'])
  expect(store.all('SELECT kind, key, since, rest FROM jobs')).toEqual([
    { kind: 'votes', key: 'lunch', since: 500, rest: 0 },
  ])
  expect(store.all('SELECT gate, access FROM archive_sites')).toEqual([{ gate: 'gate', access: 'clients' }])
})

test('a comparison that was waiting stays, and has room for one outcome of each kind', () => {
  const store = upgraded(26, [
    "INSERT INTO match_asks VALUES ('kith1bo', 'interests/jl10', 'a5c', 7, x'01', x'02', NULL)",
  ])
  expect(store.all('SELECT id, answer FROM match_asks')).toEqual([{ id: 'a5c', answer: null }])
  store.run(`REPLACE INTO match_outcomes VALUES
    ('interests', 'kith1bo', 1, x'01'), ('contacts', 'kith1bo', 2, x'01'), ('interests', 'kith1bo', 3, x'01')`)
  expect(store.column('SELECT at FROM match_outcomes ORDER BY at')).toEqual([2, 3])
})
