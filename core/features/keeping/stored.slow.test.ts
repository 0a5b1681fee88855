import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { randomBytes } from '../../base/crypto.ts'
import { DAY } from '../../base/limits.ts'
import { World } from '../../sim/world.ts'

const RUNS = Number(process.env.KITH_RUNS ?? 6)
const MEGABYTE = 2 ** 20

const node = fc.nat()
const fileBytes = fc.constantFrom(0, 0, 3000, 50_000, 250_000, 700_000)
const megabytes = fc.constantFrom(1, 1, 2, 4)
const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ do: fc.constant('post'), node, fileBytes, long: fc.boolean() }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant('message'), node, fileBytes, long: fc.boolean() }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('delete'), node, which: fc.nat() }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('budget'), node, megabytes }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant('leave'), node }) },
  {
    weight: 4,
    arbitrary: fc.record({ do: fc.constant('restart'), node, days: fc.constantFrom(0, 0, 730, -3650, 9) }),
  },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('upkeep'), node }) },
)

/** Two friends among some holders, and a model of what they wrote and what they were told of it. */
class Family {
  world = new World()
  nodes = []
  written = []

  async begin(budgets) {
    for (const name of ['Ada', 'Bo']) this.nodes.push(await this.world.person(name, { length: 2 }))
    while (this.nodes.length < budgets.length) this.nodes.push(await this.world.holder())
    await this.world.befriend(this.nodes[0], this.nodes[1])
    for (const [node, megabytes] of budgets.entries()) await this.budget({ node, megabytes })
  }

  friendOf = (author) => this.nodes[author === this.nodes[0] ? 1 : 0]

  async awake(member) {
    await member.start()
    return member
  }

  async write(kind, { node, fileBytes, long }) {
    const author = await this.awake(this.nodes[node % 2])
    const text = `${this.written.length}${long ? ' long'.repeat(1500) : ''}`
    const data = fileBytes ? Buffer.from(randomBytes(fileBytes)) : undefined
    const input = { text, attachments: data ? [{ name: 'a.bin', data }] : [] }
    const { id, replicas } = await (kind === 'post'
      ? author.call('posts.create', input)
      : author.call('messages.send', { ...input, who: this.friendOf(author).id }))
    this.written.push({ kind, id, author, text, data, promised: replicas > 0 })
  }

  post = (step) => this.write('post', step)
  message = (step) => this.write('message', step)

  async delete({ which }) {
    const posts = this.written.filter(({ kind, deleted }) => kind === 'post' && !deleted)
    const post = posts[which % posts.length]
    if (!post) return
    await (await this.awake(post.author)).call('posts.delete', { post: post.id })
    post.deleted = true
  }

  async budget({ node, megabytes }) {
    const member = await this.awake(this.nodes[node % this.nodes.length])
    await member.call('network.setBudget', { bytes: megabytes * MEGABYTE })
  }

  leave = ({ node }) => this.nodes[node % this.nodes.length].stop()

  async restart({ node, days }) {
    const member = this.nodes[node % this.nodes.length]
    await member.stop()
    await member.start({ clock: this.world.clockAhead(days * DAY) })
    await member.node.network.handover.repair()
  }

  async upkeep({ node }) {
    const member = await this.awake(this.nodes[node % this.nodes.length])
    await member.node.network.handover.repair()
    if (member.id) await member.call('sync', {})
  }

  of = (author) => this.written.filter((each) => each.author === author && !each.deleted)

  async shownTo(reader, author) {
    const who = reader.id === author.id ? this.friendOf(author).id : author.id
    const posts = await reader.call('feed.list', { limit: 1000 })
    return new Map(
      [...posts, ...(await reader.call('messages.list', { who }))].map((each) => [each.id, each]),
    )
  }

  /** Notes what each author's screen says, which is "stored" or "only here" and never both. */
  async look() {
    for (const author of this.nodes.slice(0, 2).filter(({ running }) => running)) {
      // These answer in the same moment, so nothing can be stored between them.
      const who = this.friendOf(author).id
      const [posts, messages, { onlyHere }] = await Promise.all([
        author.call('feed.list', { limit: 1000 }),
        author.call('messages.list', { who }),
        author.call('storage.get', {}),
      ])
      for (const item of this.of(author)) {
        const shown = [...posts, ...messages].find(({ id }) => id === item.id)
        item.waiting = (shown.own ?? shown).state === 'waiting'
        expect(onlyHere.some(({ id }) => id === item.id)).toBe(item.waiting)
        item.promised ||= !item.waiting
      }
    }
  }

  /** With the author away, their friend and they themselves each read all that was promised, on a new device. */
  async check(author) {
    await author.stop()
    for (const person of [this.friendOf(author), author]) {
      const reader = await this.world.device(person, { mode: 'command', onDisk: false })
      await reader.call('feed.list', { pull: true })
      await reader.call('messages.conversations', { pull: true })
      const shown = await this.shownTo(reader, author)
      for (const { id, kind, text, data } of this.of(author).filter(({ promised }) => promised)) {
        expect(shown.get(id)?.text, `${author.name}'s ${kind}, read by ${person.name}`).toBe(text)
        if (data)
          expect(data.equals((await reader.call('media.read', shown.get(id).attachments[0])).data)).toBe(true)
      }
      await reader.stop()
    }
    await author.start()
    await this.world.heal()
  }
}

test(
  'what was ever shown as stored is read whole without its author, and the rest goes out when there is room',
  { timeout: RUNS * 120_000 },
  async () => {
    const seen = { promised: 0, onlyHere: 0 }
    const budgets = fc.array(megabytes, { minLength: 3, maxLength: 8, size: 'max' })
    const steps = fc.array(step, { minLength: 20, maxLength: 40 })
    const property = fc.asyncProperty(budgets, steps, async (budgets, steps) => {
      const family = new Family()
      try {
        await family.begin(budgets)
        for (const step of steps) {
          await family[step.do](step)
          await family.look()
        }
        for (const member of family.nodes) await member.start()
        await family.world.heal()
        const people = family.nodes.slice(0, 2)
        for (const { promised } of people.flatMap(family.of)) seen[promised ? 'promised' : 'onlyHere']++
        for (const author of people) await family.check(author)

        for (const node of budgets.keys()) await family.budget({ node, megabytes: 64 })
        for (const author of people) await author.call('sync', {})
        await family.look()
        expect(people.flatMap(family.of).filter(({ waiting }) => waiting)).toHaveLength(0)
        for (const author of people) await family.check(author)
        expect(family.world.log).toEqual([])
      } finally {
        await family.world.stop()
      }
    })
    await fc.assert(property, {
      seed: Number(process.env.KITH_SEED ?? 14),
      numRuns: RUNS,
      endOnFailure: true,
    })
    expect(Math.min(seen.promised, seen.onlyHere)).toBeGreaterThan(0)
  },
)
