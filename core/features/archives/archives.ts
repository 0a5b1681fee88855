/** What an owner does: make, move and delete archives, and say who may search them. */
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName, nameKey, quoted } from '../../base/text.ts'
import { after } from '../../identity/vault.ts'
import type { Job } from '../../jobs/job.ts'
import { findPerson } from '../../people/who.ts'
import type { Settings } from '../../roles/archive/settings.ts'
import { chooseDestination, spaceAt } from '../groups/destination.ts'
import type { Helper, Wanted } from '../helpers/helpers.ts'
import { partsOf } from './contents.ts'
import type { Services } from './module.ts'
import {
  ANNOUNCEMENT,
  ARCHIVE_KIND,
  archiveId,
  MOST_DEVICES,
  type Archive,
  type Draft,
  type Site,
} from './record.ts'
import type { Read, ReadOptions, SourceFile } from './sources.ts'
import { compute, warmUp } from './workers.ts'

export interface Addresses {
  index?: string | undefined
  router?: string | undefined
  agreed?: boolean | undefined
}

export interface Plan extends Addresses, ReadOptions {
  name: string
  to?: string | undefined
  group?: string | undefined
  settings: Settings
  /** Without any, the archive holds posts. */
  files?: SourceFile[] | undefined
}

/** The name of a setting that exists from when an archive is built or moved until its audience has been told. */
const untold = (id: string): string => `archive-untold/${id}`

const WHY_NOT_PUBLIC =
  'Each searcher needs keys of their own, so a collection cannot be public. Choose friends or a circle.'

const warning = (names: string): string =>
  `Only people who can search it are free to keep it, so ${names} would, or others of them if one leaves: with an altered Kith they could work out who searches for what.`

export class Archives extends Part<Services> {
  /** An announcement that is under way must not be made again as a job. */
  readonly #announcing = new Set<string>()

  /** The archives that were built or moved, and whose audience has not been told. */
  unannounced(): Job[] {
    const { store, ownArchives } = this.services
    return ownArchives
      .all()
      .filter(({ id }) => !this.#announcing.has(id) && store.setting(untold(id)) !== null)
      .map(({ id, name }) => ({ key: id, title: `Announcing ${quoted(name)}` }))
  }

  helpersOf({ site }: Archive): Helper[] {
    return site.router ? [site.index, site.router] : [site.index]
  }

  /** The archives that have lost a helper, and that this device can build again. */
  stranded(): Job[] {
    const { ownArchives, archiveContents, helperContacts } = this.services
    return ownArchives
      .all()
      .filter((archive) => this.helpersOf(archive).some((each) => helperContacts.isLost(each, 'directly')))
      .filter((archive) => archiveContents.parts(archive))
      .map(({ id, name }) => ({ key: id, title: `Finding another place for ${quoted(name)}` }))
  }

  /** Another of our devices may have moved it already. */
  async replaceLost(id: string): Promise<void> {
    const { ownArchives, publisher } = this.services
    await publisher.pullOwn()
    const archive = ownArchives.get(id)
    if (archive && this.stranded().some(({ key }) => key === id)) await this.move(archive, { agreed: false })
  }

  own(given: string): Archive {
    const { identity, ownArchives, archiveCatalogue } = this.services
    const ours = archiveCatalogue.all().filter(({ owner }) => owner === identity.id)
    try {
      return ownArchives.get(archiveCatalogue.resolve(given, ours).id) as Archive
    } catch (error) {
      if (!(error instanceof KithError) || error.code !== 'not-found') throw error
      throw new KithError(
        'not-yours',
        `Only its owner can change ${quoted(archiveCatalogue.resolve(given).name)}. Ask them.`,
      )
    }
  }

  async create(plan: Plan): Promise<{ id: string } & Omit<Read, 'sources'> & Published> {
    const { identity, network, archiveContents, archiveAccess, archiveUpdater, clock } = this.services
    const [salt, now] = [randomBytes(KEY_BYTES), clock.now()]
    const draft: Draft = {
      id: archiveId(identity.id, salt),
      salt,
      name: this.#freeName(plan.name),
      holds: plan.files ? 'files' : 'posts',
      audience: await this.#audience(plan),
      devices: plan.settings.privateRetrieval ? [network.self] : [],
      documents: 0,
      agreed: plan.agreed || undefined,
      deleted: false,
      created: now,
      at: now,
    }
    warmUp(this.services.pool, plan.files?.reduce((sum, { data }) => sum + data.length, 0) ?? 0)
    const archive = { ...draft, site: await this.#site(draft, plan.settings, plan) }
    const { sources, ...remarks } = await this.#read(plan)
    archive.documents = sources.reduce((sum, { documents }) => sum + documents, 0)
    await archiveUpdater.establish(archive, plan.files && partsOf(sources), () => {
      this.#freeName(plan.name)
      this.#adopt(archive)
      archiveContents.keep(archive.id, sources)
      archiveAccess.admitFounders(archive)
    })
    return { id: archive.id, ...remarks, ...(await this.announce(archive)) }
  }

  /** Builds the archive again under all new keys, so that nothing which an old helper or client kept is of use. */
  async move(archive: Archive, to: Addresses): Promise<Published> {
    const { archiveContents, archiveUpdater, helperContacts, clock } = this.services
    if (!archiveContents.parts(archive)) {
      throw new KithError(
        'not-found',
        'This device does not have its files. Move it from the one that made it, or make it again.',
      )
    }
    const agreed = archive.agreed ?? to.agreed
    const hasLost = this.helpersOf(archive).some((each) => helperContacts.isLost(each, 'directly'))
    // When one is lost, the other keeps its place only if it can be reached.
    const { index, router }: Partial<Site> = hasLost ? {} : archive.site
    const named = { index: to.index ?? index?.address, router: to.router ?? router?.address, agreed }
    const site = await this.#site(archive, archive.site.settings, named, archive.site)
    const moved = { ...archive, site, agreed: agreed || undefined, at: after(archive, clock.now()) }
    archiveUpdater.remember(archive)
    await archiveUpdater.establish(moved, undefined, () => this.#adopt(moved))
    return this.announce(moved)
  }

  delete(archive: Archive): Promise<Published> {
    const { store, ownArchives, archiveUpdater, clock } = this.services
    const gone = { ...archive, deleted: true, at: after(archive, clock.now()) }
    store.durably(() => {
      archiveUpdater.remember(archive)
      ownArchives.set(gone)
    })
    return this.announce(gone).catch(async (error: unknown) => {
      // An owner who has left the group cannot announce the deletion there. The helpers still drop the archive.
      if (error instanceof KithError && error.code === 'not-member') return this.services.publisher.publish()
      throw error
    })
  }

  /** A revocation lasts until the next grant, even if they leave the audience and come back. */
  async decide(archive: Archive, who: string, state: 'granted' | 'revoked'): Promise<Published> {
    const { identity, store, people, publisher, archiveAccess, jobs, events } = this.services
    const standings = await archiveAccess.standings(archive)
    const member = findPerson(who, identity.id, () =>
      standings.map(({ id, name }) => people.candidate(id, name)),
    )
    const person = member ?? people.resolve(who)
    if (person === identity.id)
      throw new KithError('bad-id', 'That is you. To end the collection, delete it.')
    if (state === 'granted' && !standings.some(({ id }) => id === person)) {
      throw new KithError(
        'not-member',
        `${quoted(who)} is not in the audience of ${quoted(archive.name)}. Add them to it first.`,
      )
    }
    store.durably(() => archiveAccess.decide(archive, person, state))
    events.changed('archives')
    jobs.endRests()
    await jobs.run()
    // Someone who joined without history has not heard of it.
    return state === 'granted' ? this.announce(archive) : publisher.publish()
  }

  /** Tells clients of a node that can give them keys, the first time that this one listens. */
  async offerKeys(): Promise<void> {
    const { network, ownArchives } = this.services
    for (const archive of ownArchives.all()) {
      const { site, devices } = archive
      if (!site.settings.privateRetrieval || devices.includes(network.self) || devices.length >= MOST_DEVICES)
        continue
      ownArchives.set({ ...archive, devices: [network.self] })
      await this.announce(ownArchives.get(archive.id) as Archive)
    }
  }

  #adopt(archive: Archive): void {
    this.services.ownArchives.set(archive)
    this.services.store.setSetting(untold(archive.id), 'yes')
  }

  #freeName(given: string): string {
    const [name, all] = [checkName(given, "A collection's name"), this.services.ownArchives.all()]
    if (all.some((each) => nameKey(each.name) === nameKey(name))) {
      throw new KithError(
        'bad-name',
        `You already have a collection called ${quoted(name)}. Choose another name.`,
      )
    }
    if (all.length < LIMITS.archives) return name
    throw new KithError(
      'too-large',
      `You have ${all.length} collections, which is the limit. Delete one first.`,
    )
  }

  async #audience(plan: Plan): Promise<Archive['audience']> {
    const { identity, people } = this.services
    if ((plan.to === undefined) === (plan.group === undefined))
      throw new KithError('usage', 'An archive is for either an audience or a group. Name one of the two.')
    const destination = await chooseDestination(this.services, plan, WHY_NOT_PUBLIC)
    // Only the space's owner learns of a removal at once, and so can revoke that person's access in time.
    const { owner } = spaceAt(this.services, destination)
    if (owner === identity.id) return destination
    throw new KithError(
      'not-yours',
      `Only the group's administrator can do that. Ask ${quoted(people.view(owner).name)}.`,
    )
  }

  async #site(
    archive: Draft,
    settings: Settings,
    { index, router, agreed }: Addresses,
    old?: Site,
  ): Promise<Site> {
    const { helpers, archiveAccess } = this.services
    if (router !== undefined && !settings.router) {
      throw new KithError('usage', 'This archive has no router, but one was named. Leave it out.')
    }
    const audience = (await archiveAccess.standings(archive)).map(({ id }) => id)
    if (audience.length >= LIMITS.archiveClients) {
      const most = (LIMITS.archiveClients - 1).toLocaleString('en')
      throw new KithError(
        'too-large',
        `A collection can be for ${most} people at most. Choose a smaller audience.`,
      )
    }
    const roles: Wanted[] = [
      { role: 'index', address: index, current: old?.index },
      { role: 'router', address: router, current: old?.router },
    ]
    const chosen = await helpers.choose(roles.slice(0, settings.router ? 2 : 1), {
      audience,
      agreed,
      warning,
    })
    return { seed: randomBytes(KEY_BYTES), settings, index: chosen[0] as Site['index'], router: chosen[1] }
  }

  async #read({ files, encoding, header }: Plan): Promise<Read> {
    if (!files) return { sources: [], skipped: [], warnings: [] }
    if (files.reduce((sum, { data }) => sum + data.length, 0) > LIMITS.archiveInputBytes) {
      throw new KithError(
        'too-large',
        `The files are over ${LIMITS.archiveInputBytes / 2 ** 20} MiB in all. Make several collections.`,
      )
    }
    const read = await compute(this.services.pool, 'read', files, { encoding, header })
    const [first] = read.skipped
    if (read.sources.length > 0) return read
    throw new KithError(
      'empty',
      `No file has anything to search. ${first ? `${quoted(first.item)}: ${first.reason}` : 'Choose others.'}`,
    )
  }

  async announce(archive: Archive): Promise<Published> {
    const { store, archiveCatalogue } = this.services
    this.#announcing.add(archive.id)
    const content = ANNOUNCEMENT.encode(archiveCatalogue.announcementOf(archive))
    const { replicas } = await spaceAt(this.services, archive.audience)
      .publish(ARCHIVE_KIND, content)
      .finally(() => this.#announcing.delete(archive.id))
    store.setSetting(untold(archive.id), null)
    return { replicas }
  }
}
