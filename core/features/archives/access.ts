/** Who may search one of our archives. Searching shows its whole past, so access is a grant of history. */
import { z } from 'zod'
import { instant } from '../../base/codec.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { after, latest } from '../../identity/vault.ts'
import type { Member } from '../../spaces/space.ts'
import { spaceAt } from '../groups/destination.ts'
import type { Services } from './module.ts'
import type { Draft } from './record.ts'

/** What the owner has decided about one person. With `usual`, they may search if they have the audience's history. */
const decision = z.object({ state: z.enum(['granted', 'revoked', 'usual']), at: instant })
type State = z.infer<typeof decision>['state']

export type Standing = Member & { access: 'yes' | 'revoked' | 'no-history' }

export class Access extends Part<Services> {
  readonly #decisions = this.services.vault.table('archive-access', decision, latest)

  decide(archive: Draft, person: PersonId, state: State): void {
    const key = `${archive.id}/${person}`
    this.#decisions.set(key, { state, at: after(this.#decisions.get(key), this.services.clock.now()) })
  }

  /** Everyone in the audience but ourselves. */
  async standings(archive: Draft): Promise<Standing[]> {
    const everyone = await spaceAt(this.services, archive.audience).members()
    const members = everyone.filter(({ id }) => id !== this.services.identity.id)
    const since = this.#since(archive)
    const decided = this.#decided(archive)
    return members.map((member) => {
      const state = decided.get(member.id)
      const access =
        state === 'revoked'
          ? state
          : state === 'granted' || member.historyFrom <= since
            ? 'yes'
            : 'no-history'
      return { ...member, access }
    })
  }

  /** Those who can search, ourselves first. A grant ends here when its holder is found to have left. */
  async clients(archive: Draft): Promise<Pick<Member, 'id' | 'agreement'>[]> {
    const { id, agreer } = this.services.identity
    const standings = await this.standings(archive)
    const present = new Set(standings.map((each) => each.id))
    for (const [person, state] of this.#decided(archive)) {
      if (state === 'granted' && !present.has(person)) this.decide(archive, person, 'usual')
    }
    return [{ id, agreement: agreer.publicKey }, ...standings.filter(({ access }) => access === 'yes')]
  }

  /** Changes whenever `clients` might, and needs no network. `undefined` while this device does not know the members. */
  fingerprint(archive: Draft): string | undefined {
    const members = spaceAt(this.services, archive.audience).membersVersion()
    return members === undefined
      ? undefined
      : JSON.stringify([members, this.#since(archive), [...this.#decided(archive)].sort()])
  }

  /** Call this when the archive is made. It admits those without history who can already read all its posts. */
  admitFounders(archive: Draft): void {
    const posts = this.services.archiveContents.posts(archive).map(({ id }) => id)
    for (const person of spaceAt(this.services, archive.audience).readersOfAll(posts))
      this.decide(archive, person, 'granted')
  }

  #decided({ id }: Draft): Map<PersonId, State> {
    const own = [...this.#decisions.all()].filter(
      ([key, { state }]) => key.startsWith(id) && state !== 'usual',
    )
    return new Map(own.map(([key, { state }]) => [key.slice(id.length + 1), state]))
  }

  #since(archive: Draft): number {
    return Math.min(archive.created, this.services.archiveContents.posts(archive)[0]?.time ?? Infinity)
  }
}
