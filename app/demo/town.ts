/** The demo town: fictional people on real nodes. Who they are is in town/cast.ts, and what they do in town/scenes/. */
import type { Kith } from '../../core/api.ts'
import { systemClock, type Clock } from '../../core/base/clock.ts'
import { HOUR } from '../../core/base/limits.ts'
import { Tasks } from '../../core/base/tasks.ts'
import { cleanPhoto } from '../../core/features/media/photo.ts'
import { World, type Member } from '../../core/sim/world.ts'
import { answering, type Resident } from './answers.ts'
import { Canvas } from './canvas.ts'
import { FRIENDS, neighbour, OTHERS, smallTalk, VISITOR, type Character } from './cast.ts'
import { portrait } from './pictures.ts'
import { SCENES } from './scenes/index.ts'
import { post, YOU, type Scene, type Stage } from './stage.ts'

/** Besides the visitor, so many hold records. The rest only read and write, which makes the town start sooner. */
const HOLDERS = 3
const FOUNDED_HOURS_AGO = 240

export interface TownOptions {
  friends?: number | undefined
  /** Resolve as soon as the visitor exists. Friends and posts then arrive while the screen is already up. */
  stream?: boolean | undefined
}

export interface Town {
  visitor: Kith
  /** Resolves when everything has happened. Without `stream`, it already has. */
  ready: Promise<void>
  /** Failures of work in the background. */
  log: string[]
  stop(): Promise<void>
}

class Builder implements Stage {
  readonly world: World
  readonly residents = new Map<string, Resident>()
  #hoursAgo = FOUNDED_HOURS_AGO
  readonly #clock: Clock = {
    ...systemClock,
    now: () => Math.round(systemClock.now() - this.#hoursAgo * HOUR),
  }

  constructor(world: World) {
    this.world = world
  }

  has(handle: string): boolean {
    return this.residents.has(handle)
  }

  who(handle: string): Member {
    const resident = this.residents.get(handle)
    if (!resident) throw new Error(`Nobody in the town is called ${handle}.`)
    return resident.member
  }

  async moveIn(handle: string, character: Character): Promise<Member> {
    const mode = handle === YOU ? 'serve' : this.residents.size <= HOLDERS ? 'manual' : 'command'
    const member = await this.world.person(character.name, { mode, onDisk: false, clock: this.#clock })
    this.residents.set(handle, { member, character })
    return member
  }

  async build(friends: number): Promise<void> {
    const cast = Object.entries(FRIENDS).slice(0, friends)
    const scenes = [...SCENES]
    for (let index = 0; cast.length < friends; index++) {
      const [by, { random }] = [`neighbour ${index}`, this.world]
      cast.push([by, neighbour(index)])
      scenes.push(post({ by, hoursAgo: 8 + 150 * random.next(), text: smallTalk(random) }))
    }
    for (const [handle, character] of cast) {
      await this.world.befriend(await this.moveIn(handle, character), this.who(YOU))
    }
    for (const [handle, character] of Object.entries(OTHERS)) await this.moveIn(handle, character)
    await this.#introduce()
    await Promise.all([...this.residents.values()].map((resident) => this.#settle(resident)))
    await this.#play(scenes.flat())
    await this.who(YOU).call('sync', {})
  }

  async #introduce(): Promise<void> {
    for (const { member, character } of this.residents.values()) {
      for (const handle of [...Object.values(character.circles ?? {}).flat(), ...(character.knows ?? [])]) {
        if (!this.has(handle) || member.node.account.people.isFriend(this.who(handle).id)) continue
        await this.world.befriend(member, this.who(handle))
      }
    }
  }

  /** All at once, so that they leave in one publication. */
  async #settle({ member, character: { circles = {}, fields = [], looks } }: Resident): Promise<void> {
    const ids = (handles: string[]): string[] =>
      handles.filter((handle) => this.has(handle)).map((handle) => this.who(handle).id)
    await Promise.all(
      Object.entries(circles).map(([circle, who]) => member.call('circles.add', { circle, who: ids(who) })),
    )
    await Promise.all([
      ...fields.map(([label, value, to]) => member.call('profile.setField', { label, value, to })),
      looks && member.call('profile.setPicture', { picture: portrait(looks) }),
    ])
  }

  async #play(acts: Scene): Promise<void> {
    for (const act of acts.toSorted((a, b) => b.hoursAgo - a.hoursAgo)) {
      this.#hoursAgo = act.hoursAgo
      if (act.needs.every((handle) => this.has(handle))) await act.play(this)
    }
    this.#hoursAgo = 0
  }
}

export async function startTown({ friends, stream }: TownOptions = {}): Promise<Town> {
  const world = new World({ realistic: true })
  const tasks = new Tasks(systemClock, (message) => world.log.push(message))
  // The threads load their WebAssembly while the nodes are joining.
  tasks.run('warming', () => world.pool.warm())
  tasks.run('warming', () =>
    cleanPhoto(world.pool, { data: new Canvas(1, 1, 0).png(), format: 'png', quality: 'avatar' }),
  )

  const builder = new Builder(world)
  const you = await builder.moveIn(YOU, VISITOR)
  const stop = async (): Promise<void> => void (await Promise.all([tasks.stop(), world.stop()]))
  const ready = tasks.track(builder.build(friends ?? Object.keys(FRIENDS).length))
  const town = {
    visitor: answering(you, builder.residents, tasks, world.random),
    ready,
    log: world.log,
    stop,
  }
  if (stream) tasks.run('building the town', () => ready)
  else {
    await ready.catch(async (error: unknown) => {
      await stop()
      throw error
    })
  }
  return town
}
