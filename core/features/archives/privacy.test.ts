/** Records all that each role receives and stores, and checks it against the table in docs/search.md. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hashToPoint, minus, timesBase, scalars } from '../../../wasm/ristretto.ts'
import { concat, toHex, utf8 } from '../../base/bytes.ts'
import { labelled, randomBytes } from '../../base/crypto.ts'
import { keyOf } from '../../identity/id.ts'
import { World, type Member } from '../../sim/world.ts'
import { openDocument, sealDocument } from './document.ts'
import {
  encryptWord,
  exponent,
  openResult,
  randomPoint,
  sealResult,
  tokenOf,
} from '../../roles/archive/rerouting.ts'
import { answerChoices, documentKey, retrievalPublicKey, signSlots } from '../../roles/archive/retrieval.ts'
import { clientSecret, clientSeed, handleOf, ownerSecret } from '../../roles/archive/secrets.ts'
import { PRESET_NAMES, PRESETS } from '../../roles/archive/presets.ts'
import { GATE, KEYS, SEARCH } from '../../roles/archive/wire.ts'

const world = new World()
const addressOf = (member: Member) => member.node.status().addresses[0]
const TEXTS = ['zeppelin marmalade', 'zeppelin harpsichord', 'quokka marmalade']
const files = TEXTS.map((text, at) => ({ name: `confidential-${at}`, data: utf8(text) }))
const WORDS = ['zeppelin', 'marmalad', 'harpsichord', 'quokka', 'confidential', 'Almanac']
let index: Member, router: Member, ada: Member, bo: Member, cy: Member

beforeAll(async () => {
  ;[index, router] = [await world.holder(), await world.holder()]
  ada = await world.person('Ada Owner', { length: 3 })
  ;[bo, cy] = [
    await world.person('Bo Client', { mode: 'command' }),
    await world.person('Cy Client', { mode: 'command' }),
  ]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterAll(() => world.stop())

function record(member: Member) {
  const requests: { name: string; input: Uint8Array; peer: string }[] = []
  member.node.roles.host.received.on((request) => requests.push(request))
  const disk = () =>
    readdirSync(member.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name)))
  return {
    requests,
    of: (procedure) =>
      requests
        .filter(({ name }) => name === procedure.name)
        .map(({ input }) => procedure.input.decode(input)),
    received: () => Buffer.concat(requests.map(({ input }) => input)),
    everything: () => Buffer.concat([...requests.map(({ input }) => input), ...disk()]),
  }
}
const within = (haystack: Buffer, needles: (string | Uint8Array)[]) =>
  needles.filter((needle) => haystack.includes(needle))

describe.each(PRESET_NAMES)('under the %s preset', (preset) => {
  const settings = PRESETS[preset]
  const search = (member: Member, query: string, more = {}) =>
    member.call('archives.search', { archive: id, query, pull: true, ...more })
  const seedOf = ({ node }: Member) => {
    const { agreement, gate } = node.account.archiveCatalogue.resolve(id)
    return clientSeed(node.account.identity.agreer, agreement, id, gate)
  }
  const gate = GATE[settings.router ? 'router' : 'index']
  let id: string, seed: Uint8Array, atIndex, atRouter, atOwner, atGate

  beforeAll(async () => {
    ;[atIndex, atRouter, atOwner] = [index, router, ada].map(record)
    atGate = settings.router ? atRouter : atIndex
    const helpers = { index: addressOf(index), router: settings.router ? addressOf(router) : undefined }
    ;({ id } = await ada.call('archives.create', {
      name: `Almanac ${preset}`,
      to: 'friends',
      preset,
      files,
      ...helpers,
    }))
    seed = ada.node.account.ownArchives.get(id).site.seed
    for (const client of [bo, cy]) {
      expect((await search(client, 'zeppelin')).map(({ text }) => text)).toEqual(TEXTS.slice(0, 2))
    }
  })

  test('neither helper gets a word, a text, a name, an identity, or a key that would give one', () => {
    const points = WORDS.map((word) => hashToPoint(labelled('archive-word', [utf8(word)])))
    const keys = [
      seed,
      ownerSecret(seed, 'reading'),
      exponent(ownerSecret(seed, 'words')),
      exponent(ownerSecret(seed, 'retrieval')),
    ]
    const clientKeys = [bo, cy].flatMap((client) =>
      (['words', 'results'] as const).map((use) => exponent(clientSecret(seedOf(client), use))),
    )
    const secrets = [...WORDS, ...points, ...points.map(tokenOf), ...keys, ...clientKeys]
    const people = [ada, bo, cy].flatMap((each) => [each.id, each.name, keyOf(each.id)])
    for (const helper of [atIndex, atRouter]) {
      expect(within(helper.everything(), secrets)).toEqual([])
      expect(within(helper.received(), people)).toEqual([])
    }
    // The recording does see what a helper keeps.
    expect(atIndex.everything().includes(exponent(ownerSecret(seed, 'results')))).toBe(true)
  })

  test('the gate can tell the clients apart, and gets the same word from them under different keys', () => {
    const [first, second] = atGate.of(gate.ask)
    expect(toHex(first.ticket)).not.toBe(toHex(second.ticket))
    expect(toHex(first.words[0])).not.toBe(toHex(second.words[0]))
  })

  if (settings.router) {
    test('the index server cannot tell the clients apart, and the router cannot open a result', () => {
      const [{ nonce: _a, ...first }, { nonce: _b, ...second }] = atIndex.of(SEARCH)
      expect(first).toEqual(second)
      expect(toHex(_a)).not.toBe(toHex(_b))
      expect(new Set(atIndex.requests.map(({ peer }) => peer))).toEqual(
        new Set([ada, router].map(({ node }) => node.network.self)),
      )
      const tickets = atRouter.of(gate.ask).flatMap(({ ticket }) => [ticket, handleOf(ticket)])
      expect(within(atIndex.everything(), tickets)).toEqual([])
      expect(within(atRouter.everything(), [exponent(ownerSecret(seed, 'results'))])).toEqual([])
    })
  }

  if (settings.privateRetrieval) {
    test('the owner gets only slots that it has never seen, as many for two matches as for none', async () => {
      await search(bo, 'unheard')
      const requests = atOwner.of(KEYS)
      expect(requests.map(({ slots }) => slots.length)).toEqual([8, 8, expect.toBeOneOf([5, 6, 7, 8])])
      expect(new Set(atOwner.requests.map(({ name }) => name))).toEqual(new Set([KEYS.name]))
      expect(Object.keys(requests[0]).sort()).toEqual(['archive', 'client', 'slots', 'ticket'])
      const slots = requests[0].slots.map(({ slot }) => slot)
      expect(slots.map(toHex)).toEqual(slots.map(toHex).sort())
      expect(within(atIndex.received(), slots)).toEqual([])
      expect(within(atOwner.received(), WORDS)).toEqual([])
    })

    test('key requests are pooled, wait for an owner who is away, and are never repeated', async () => {
      const before = atOwner.of(KEYS).length
      await expect(search(cy, 'quokka', { defer: true })).rejects.toMatchObject({ code: 'pending' })
      world.partition([ada], [cy])
      await expect(search(cy, 'marmalade')).rejects.toMatchObject({ code: 'pending' })
      await world.heal()
      expect(await search(cy, 'marmalade')).toHaveLength(2)
      expect(await search(cy, 'quokka')).toHaveLength(1)
      expect(atOwner.of(KEYS)).toHaveLength(before + 1)
    })

    test('the owner gives no key for an unsigned slot, nor to anyone but a client', async () => {
      const [real] = atOwner.of(KEYS)
      const ask = (change) => cy.node.roles.line.call(addressOf(ada), KEYS, { ...real, ...change })
      await expect(ask({ slots: signSlots(randomBytes(32), [randomBytes(16)]) })).rejects.toMatchObject({
        code: 'bad-signature',
      })
      await expect(ask({ ticket: clientSecret(seedOf(bo), 'gate') })).rejects.toMatchObject({
        code: 'no-access',
      })
    })
  } else {
    test('the owner hears nothing of a search', () => expect(atOwner.requests).toEqual([]))
  }

  test('a revoked client gets nothing with all that it kept, and nobody else gets a new key', async () => {
    const [asked] = atGate.of(gate.ask)
    const { line } = bo.node.roles
    const address = addressOf(settings.router ? router : index)
    await expect(
      line.call(address, gate.ask, { ...asked, words: [new Uint8Array(32)] }),
    ).rejects.toMatchObject({ code: 'malformed' })
    await ada.call('archives.revoke', { archive: id, who: bo.id })
    const refused = { code: 'no-access' }
    await expect(search(bo, 'zeppelin')).rejects.toMatchObject(refused)
    await expect(line.call(address, gate.ask, asked)).rejects.toMatchObject(refused)
    const token = tokenOf(encryptWord(exponent(ownerSecret(seed, 'words')), 'zeppelin'))
    const direct = {
      ...asked,
      index: handleOf(ownerSecret(seed, 'index')),
      pass: asked.ticket,
      words: [token],
    }
    await expect(line.call(addressOf(index), SEARCH, direct)).rejects.toMatchObject(refused)
    for (const old of atOwner.of(KEYS).slice(0, 1))
      await expect(line.call(addressOf(ada), KEYS, old)).rejects.toMatchObject(refused)

    const [before, after] = atGate.of(gate.admit).map(({ grants }) => grants.map(({ words }) => toHex(words)))
    expect([before.length, after.length, after.every((ratio) => before.includes(ratio))]).toEqual([
      3,
      2,
      true,
    ])
    expect(await search(cy, 'zeppelin', { pull: false })).toHaveLength(2)
  })
})

test('a router cannot pass off an old result as the answer to a new query', () => {
  const [key, nonce] = [scalars.random(), randomBytes(16)]
  const result = sealResult(key, nonce, utf8('result'))
  expect(Buffer.from(openResult(key, nonce, result)).toString()).toBe('result')
  expect(() => openResult(key, randomBytes(16), result)).toThrow(
    expect.objectContaining({ code: 'bad-seal' }),
  )
})

test('an index server that cheats in the transfer still cannot open a document without a client', () => {
  const [secret, reading, point] = [randomBytes(32), randomBytes(32), randomPoint()]
  const sealed = sealDocument(documentKey(reading, point), { id: '1', rank: 0, title: '', body: 'text' })
  const one = concat(Uint8Array.of(1), new Uint8Array(31))
  const stolen = minus(answerChoices(secret, timesBase(one), point), retrievalPublicKey(secret))
  expect(() => openDocument(documentKey(randomBytes(32), stolen), sealed)).toThrow(
    expect.objectContaining({ code: 'bad-seal' }),
  )
  expect(openDocument(documentKey(reading, stolen), sealed).body).toBe('text')
})
