/** Random histories on real nodes, against a small model that shares no code with them. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { anyKeyOpens } from '../sim/any-key.ts'
import { World } from '../sim/world.ts'
import { CIRCLES, Model, PEOPLE } from './readers-model.ts'

const RUNS = Number(process.env.KITH_RUNS ?? 6)
const PICTURE = 'picture'
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

const person = fc.constantFrom(...PEOPLE)
const history = fc.constantFrom(undefined, undefined, true, false)
const circle = fc.constantFrom(...CIRCLES)
/** A number stands for that person's id. */
const name = fc.oneof(fc.constantFrom('me', 'me', 'Sam', 'Sam', 'Owner', 'family'), person)
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 2 },
    {
      weight: 6,
      arbitrary: fc.constantFrom(...CIRCLES, ...CIRCLES, 'friends', 'friends', 'friends', 'me', '@me'),
    },
    { weight: 1, arbitrary: person },
    { weight: 1, arbitrary: fc.tuple(fc.constant('and'), circle, fc.tuple(fc.constant('not'), person)) },
    { weight: 2, arbitrary: fc.tuple(fc.constant('not'), tie('expression')) },
    {
      weight: 3,
      arbitrary: fc.tuple(fc.constantFrom('and', 'or', 'or'), tie('expression'), tie('expression')),
    },
  ),
}))
const to = fc.oneof({ weight: 12, arbitrary: expression }, { weight: 1, arbitrary: fc.constant('public') })
const step = (weight, op, fields = {}) => ({
  weight,
  arbitrary: fc.record({ op: fc.constant(op), ...fields }),
})
const steps = fc.array(
  fc.oneof(
    step(3, 'befriend', { person, history }),
    step(2, 'race', { approve: fc.tuple(fc.boolean(), fc.boolean()), history }),
    step(2, 'accept', { person, history }),
    step(2, 'complete'),
    step(1, 'learn'),
    step(1, 'rename', { person, name }),
    step(2, 'unfriend', { person, elsewhere: fc.boolean() }),
    step(1, 'block', { person, elsewhere: fc.boolean() }),
    step(7, 'add', { circle, person, history }),
    step(3, 'remove', { member: fc.nat(), elsewhere: fc.boolean() }),
    step(8, 'post', { to }),
    step(4, 'edit', { post: fc.nat() }),
    step(2, 'delete', { post: fc.nat() }),
    step(4, 'detail', { label: fc.constantFrom('Phone', 'Phone', 'Town', PICTURE), to: fc.option(to) }),
    step(4, 'travel'),
    step(2, 'switch'),
  ),
  { minLength: 40, maxLength: 50 },
)

/** An owner with two devices, the people around them, and the model of it all. A step that makes no sense is passed over. */
class Town {
  world = new World()
  model = new Model()
  /** Those who have had anything to do with an invite. */
  met = new Set()
  /**
   * While the device in use is offline: the model as the others still see it, as the other device knows it, and the
   * removals made there.
   */
  spell
  /** The rare turns that this history has taken. */
  turns = new Set()

  async begin(suite, names) {
    const light = { mode: 'command', onDisk: false } as const
    await this.world.holder({ onDisk: false })
    this.people = await Promise.all(PEOPLE.map(() => this.world.person('Sam', { ...light, length: 2 })))
    for (const [person, name] of names.entries()) await this.rename({ person, name })
    // One device is a holder too, and so has a copy of whatever it has published.
    this.owner = await this.world.person('Owner', { ...suite, onDisk: false })
    for (const circle of CIRCLES) await this.owner.call('circles.add', { circle, who: [] })
    this.other = await this.world.device(this.owner, light)
  }

  id = (p) => this.people[p].id
  numbers = (views) => views.map(({ id }) => this.people.findIndex((each) => each.id === id)).sort()
  canMeet = (p) => !this.spell && !this.model.is('friends', p) && !this.model.blocked.has(p)
  canName = (to) => [to].flat(9).every((name) => typeof name !== 'number' || this.model.is('friends', name))

  written(e) {
    if (!Array.isArray(e)) return typeof e === 'number' ? `@${this.id(e)}` : e
    return e[0] === 'not'
      ? `not ${this.written(e[1])}`
      : `(${this.written(e[1])} ${e[0]} ${this.written(e[2])})`
  }

  rename({ person, name }) {
    return this.people[person].call('profile.rename', {
      name: typeof name === 'number' ? this.id(name) : name,
    })
  }

  joined(p, history) {
    this.met.add(p)
    this.model.add('friends', p, history)
    this.model.completed.add(p)
  }

  async befriend({ person: p, history }) {
    if (!this.canMeet(p)) return false
    await this.world.befriend(this.owner, this.people[p], { history })
    this.joined(p, history)
  }

  /** Two people answer one invite before its maker looks. */
  async race({ approve, history }) {
    const rivals = PEOPLE.filter((p) => this.canMeet(p) && !this.met.has(p)).slice(0, 2)
    if (rivals.length < 2) return false
    const { invite } = await this.owner.call('invite.create', { history })
    for (const p of rivals) await this.people[p].call('invite.accept', { invite })
    expect(this.numbers(await this.owner.call('requests.list', { pull: true }))).toEqual(rivals)
    await this.check()
    for (const [place, p] of rivals.entries()) {
      await this.owner.call('requests.answer', { who: this.id(p), approve: approve[place], history })
      await this.people[p].call('friends.list', { pull: true })
      if (approve[place]) this.joined(p, history)
    }
  }

  /** The owner accepts someone's invite, and they do not look yet. */
  async accept({ person: p, history }) {
    if (!this.canMeet(p) || this.met.has(p)) return false
    await this.owner.call('invite.accept', { ...(await this.people[p].call('invite.create', {})), history })
    this.met.add(p)
    this.model.add('friends', p, history)
  }

  /** They look, even if the owner has removed them since, and the owner does not hear of it yet. */
  async complete() {
    const p = PEOPLE.find((each) => this.met.has(each) && !this.model.completed.has(each))
    if (p === undefined || this.spell) return false
    await this.people[p].call('friends.list', { pull: true })
    this.model.completed.add(p)
    if (this.model.live.some((item) => item.to !== 'public' && this.model.shown(item, p)))
      this.turns.add('an inviter reads before the owner knows')
  }

  /** The owner hears who has completed. */
  async learn() {
    const pending = async (pull) =>
      this.numbers((await this.owner.call('friends.list', { pull })).filter((friend) => friend.pending))
    if (this.spell || (await pending(false)).length === 0) return false
    const { model } = this
    expect(await pending(true)).toEqual(
      PEOPLE.filter((p) => model.is('friends', p) && !model.completed.has(p)),
    )
  }

  /** With `elsewhere`, the other device makes a removal that the offline one knows nothing of. */
  async removal(elsewhere, makesSense, call, change) {
    const away = elsewhere && this.spell
    if (!makesSense(away ? away.known : this.model)) return false
    await call(away ? this.other : this.owner)
    change(away ? away.known : this.model)
    if (away) away.removals.push(change)
  }

  remove({ member, elsewhere }) {
    const away = elsewhere && this.spell
    const known = away ? away.known : this.model
    const members = CIRCLES.flatMap((circle) =>
      PEOPLE.filter((p) => known.is(circle, p)).map((p) => [circle, p]),
    )
    if (members.length === 0) return false
    const [circle, p] = members[member % members.length]
    if (away) this.turns.add('the other device removes someone from a circle')
    return this.removal(
      elsewhere,
      (model) => model.is(circle, p),
      (device) => device.call('circles.remove', { circle, who: [this.id(p)] }),
      (model) => model.remove(circle, p),
    )
  }

  unfriend({ person: p, elsewhere }) {
    return this.removal(
      elsewhere,
      (model) => model.is('friends', p),
      (device) => device.call('friends.remove', { who: this.id(p) }),
      (model) => model.remove('friends', p),
    )
  }

  async block({ person: p, elsewhere }) {
    if (!this.spell && this.model.blocked.delete(p))
      return this.owner.call('people.update', { who: this.id(p), blocked: false })
    return this.removal(
      elsewhere,
      (model) => !model.blocked.has(p),
      (device) => device.call('people.update', { who: this.id(p), blocked: true }),
      (model) => model.blocked.add(p) && model.remove('friends', p),
    )
  }

  async add({ circle, person: p, history }) {
    if (!this.model.is('friends', p)) return false
    await this.owner.call('circles.add', { circle, who: [this.id(p)], history })
    this.model.add(circle, p, history)
  }

  /** Checks the composer's count, which `check` then holds to what each person's node shows. */
  async counted(to) {
    const { people } = await this.owner.call('audience.preview', { to: this.written(to) })
    const counted = this.numbers(people)
    if (to !== 'public') expect(counted).toEqual([...this.model.audience(to)].sort())
    return counted.length
  }

  async post({ to }, text) {
    if (!this.canName(to)) return false
    const count = await this.counted(to)
    const { id, readers } = await this.owner.call('posts.create', { text, to: this.written(to) })
    expect(readers ?? count).toBe(count)
    this.model.write({ id, to }, text)
  }

  pick(index) {
    const posts = this.model.live.filter(({ label }) => !label)
    // Counted from the newest, which is the likeliest to be waiting.
    return posts.at(-1 - (index % Math.min(posts.length, 4)))
  }

  async edit({ post: index }, text) {
    const post = this.pick(index)
    if (!post) return false
    await this.owner.call('posts.edit', { post: post.id, text })
    this.model.edit(post, text)
  }

  async delete({ post: index }) {
    const post = this.pick(index)
    if (!post) return false
    await this.owner.call('posts.delete', { post: post.id })
    this.model.delete(post)
  }

  /** With no audience, the detail is removed. */
  async detail({ label, to }, text) {
    const before = this.model.live.find((item) => item.label === label)
    if (to === null ? !before : !this.canName(to)) return false
    if (to !== null) await this.counted(to)
    const audience = to === null ? undefined : this.written(to)
    if (label === PICTURE) {
      const picture = to === null ? null : { name: 'me.png', data: PNG }
      await this.owner.call('profile.setPicture', { picture, to: audience })
    } else
      await this.owner.call('profile.setField', { label, value: to === null ? null : text, to: audience })
    if (before) this.model.delete(before)
    if (to !== null) this.model.write({ id: label, label, to }, text)
  }

  /** The device in use goes offline, or comes back. */
  async travel() {
    const { world, owner, model, spell } = this
    if (!spell) {
      await this.other.call('sync', {})
      world.partition(
        [owner],
        world.members.filter((member) => member !== owner),
      )
      this.spell = { seen: model.copy(), known: model.copy(), removals: [] }
      return
    }
    await world.heal()
    await owner.node.network.handover.repair()
    await owner.call('sync', {})
    for (const change of spell.removals) change(model)
    this.spell = undefined
  }

  async switch() {
    if (this.spell) return false
    ;[this.owner, this.other] = [this.other, this.owner]
    await this.owner.call('sync', {})
  }

  /** Each person's own node, View as and the lists of readers all say what the model does. */
  async check() {
    const { owner, people, spell } = this
    // Offline, the owner is shown how things will be, and everyone else still sees how they were.
    const model = (spell ? this.model.copy() : this.model).publish()
    const screen = (posts, { fields, person }) => ({
      posts: posts.map(({ text }) => text).reverse(),
      details: fields.map(({ value }) => value).sort(),
      picture: person.avatar !== null,
      looks: posts.map(({ edited, author }) => [edited, author.avatar === person.avatar]),
    })
    const expected = (model, p) => {
      const texts = (wanted) =>
        model.items.flatMap((item) => (wanted(item.label) && model.shown(item, p)) || [])
      return {
        posts: texts((label) => !label),
        details: texts((label) => label && label !== PICTURE).sort(),
        picture: texts((label) => label === PICTURE).length > 0,
      }
    }
    const look = async (p) => {
      const who = this.id(p)
      // An ordinary pull would also complete the invite that the owner accepted.
      const isPending = this.met.has(p) && !model.completed.has(p)
      if (isPending) await people[p].node.account.walls.pull([owner.id])
      const wall = await people[p].call('feed.list', { from: owner.id, pull: !isPending, limit: 100 })
      const own = screen(wall, await people[p].call('profile.get', { who: owner.id }))
      const viewed = await owner.call('feed.viewAs', { who, limit: 100 })
      const viewAs = screen(viewed, await owner.call('profile.viewAs', { who }))
      expect(own, `the node of person ${p}`).toMatchObject(expected(spell?.seen ?? model, p))
      expect(viewAs, `View as person ${p}`).toMatchObject(
        spell || isPending ? expected(model.forOwner(), p) : own,
      )
    }
    await Promise.all(PEOPLE.map(look))
    for (const item of model.live.filter(({ label, to }) => !label && to !== 'public')) {
      const readers = PEOPLE.filter((p) => model.forOwner().shown(item, p))
      expect(this.numbers((await owner.call('posts.readers', { post: item.id })).people)).toEqual(readers)
      expect((await owner.call('posts.get', { post: item.id })).own.readers).toBe(readers.length)
    }
  }

  /** Tries every key that each person has on every envelope of every post, whatever its hint says. */
  async tryKeys(tried) {
    const { world, owner, people, model } = this
    for (const post of model.items.filter(({ label }) => !label)) {
      const sent = owner.node.account.audiences.subjects.get(post.id).versions
      expect(sent).toHaveLength(post.versions.length)
      for (const [place, version] of post.versions.entries()) {
        const opens = await Promise.all(
          PEOPLE.map((p) => anyKeyOpens(world.pool, people[p], owner.id, sent[place].envelope)),
        )
        expect(opens, `${JSON.stringify(post.to)}, version ${place}`).toEqual(
          PEOPLE.map((p) => model.opens(post, version, p)),
        )
        for (const opened of opens) tried[opened ? 'inside' : 'outside']++
      }
    }
  }
}

test(
  'exactly the people whom the rules name can open each thing, and every screen says so',
  { timeout: RUNS * 120_000 },
  async () => {
    const tried = { inside: 0, outside: 0 }
    const turns = new Set()
    // Short vectors make audiences fold into virtual attributes, and keep the pairings cheap.
    const suite = fc.constantFrom({ length: 2 }, { length: 3 }, { length: 4 }, { scheme: 'park', length: 2 })
    const names = fc.tuple(...PEOPLE.map(() => name))
    const property = fc.asyncProperty(suite, names, steps, async (suite, names, steps) => {
      const town = new Town()
      try {
        await town.begin(suite, names)
        for (const [index, step] of [{ op: 'befriend', person: 0 }, ...steps].entries()) {
          if ((await town[step.op](step, `text ${index}`)) === false) continue
          await town.check().catch((cause) => {
            throw new Error(`After step ${index}, ${JSON.stringify(step)}`, { cause })
          })
        }
        if (town.spell) await town.travel()
        await town.check()
        await town.tryKeys(tried)
        expect(town.world.log).toEqual([])
        for (const turn of town.turns) turns.add(turn)
      } finally {
        await town.world.stop()
      }
    })
    await fc.assert(property, {
      seed: Number(process.env.KITH_SEED ?? 692),
      numRuns: RUNS,
      endOnFailure: true,
    })
    expect(Math.min(tried.inside, tried.outside)).toBeGreaterThan(RUNS)
    if (process.env.KITH_SEED || process.env.KITH_RUNS) return
    expect([...turns].sort(), 'what the default seed must reach').toEqual([
      'an inviter reads before the owner knows',
      'the other device removes someone from a circle',
    ])
  },
)
