import pLimit from 'p-limit'
import { z } from 'zod'
import { isAtom, type Rule } from '../../../audience/rule.ts'
import { equal, toHex } from '../../../base/bytes.ts'
import { bytes32, format, instant, shortId } from '../../../base/codec.ts'
import { randomBytes } from '../../../base/crypto.ts'
import { KithError, unlessRefused } from '../../../base/errors.ts'
import { Part } from '../../../base/module.ts'
import type { Published } from '../../../base/route.ts'
import { checkName, nameKey, quoted } from '../../../base/text.ts'
import type { PersonId } from '../../../identity/id.ts'
import { after, latest } from '../../../identity/vault.ts'
import type { Job } from '../../../jobs/job.ts'
import { editionOf } from '../../../roles/directory/server.ts'
import { describe } from '../../../roles/line.ts'
import { charge } from '../exchange/allowances.ts'
import { parts, PARTS } from '../exchange/intersections.ts'
import type { Services } from '../module.ts'
import type { Parts } from '../toolkit/protocol.ts'
import type { BuiltDirectoryView } from '../views.ts'
import { compute } from '../workers.ts'
import { chooseBox, dropEdition } from './box.ts'
import type { Progress } from './build.ts'
import { CARD, directoryId, type Card } from './cards.ts'

export const TOKEN_REQUEST = format(
  'request for tokens',
  1,
  z.object({ directory: shortId, edition: bytes32, request: parts }),
)
/** An edition's secrets: the key of its tokens, and the one that writes to the server. They are erased with the edition. */
const editionKeys = z.object({
  keys: z.object({ secret: parts, write: bytes32 }).nullable(),
  at: instant,
  /** The owner has agreed that a member may run the box. */
  agreed: z.boolean().optional(),
})

export interface Choices {
  file?: Uint8Array | undefined
  encoding?: string | undefined
  to?: string | undefined
  box?: string | undefined
  combinations?: string[][] | undefined
  agreed?: boolean | undefined
  wait: number
}

type Standing = Pick<Card, 'nonce' | 'name' | 'authority'>

/** Publishing a directory, replacing it with a new edition, and giving members their tokens. */
export class Owner extends Part<Services> {
  readonly #editions = this.services.vault.table('directory-edition', editionKeys, latest)
  readonly #inTurn = pLimit(1)

  constructor(services: Services) {
    super(services)
    services.answers.handle('tokens', (person, bytes) => this.#evaluate(person, bytes))
  }

  create(given: string, choices: Choices & { authority?: string | undefined }): Promise<BuiltDirectoryView> {
    const { identity, people, directoryCards } = this.services
    const name = checkName(given, "A directory's name")
    const authority = choices.authority === undefined ? undefined : people.resolve(choices.authority)
    return this.#inTurn(() => {
      if (
        directoryCards
          .all()
          .some((each) => each.owner === identity.id && nameKey(each.name) === nameKey(name))
      )
        throw new KithError(
          'bad-name',
          `You already have a directory ${quoted(name)}. Update it, or choose another name.`,
        )
      return this.#publish({ nonce: randomBytes(32), name, authority }, choices, undefined)
    })
  }

  /** Encrypts everything again under new keys. Whatever is not given stays as it was. */
  update(directory: string, choices: Choices): Promise<BuiltDirectoryView> {
    return this.#inTurn(async () => {
      const old = await this.services.directoryCards.find(directory, { own: true })
      return this.#publish(old, choices, old)
    })
  }

  delete(directory: string): Promise<Published> {
    const { store, publisher, directoryCards } = this.services
    return this.#inTurn(async () => {
      const { id } = await directoryCards.find(directory, { own: true })
      for (const warning of await this.#retire(id, undefined)) this.services.tasks.log(warning)
      store.run('DELETE FROM directory_sources WHERE directory = ?', id)
      store.scrub()
      return publisher.publish()
    })
  }

  /** The directories that have lost their box, and whose table this device has. */
  stranded(): Job[] {
    const { helperContacts, store } = this.services
    return this.own()
      .filter(({ box }) => helperContacts.isLost(box, 'directly'))
      .filter(({ edition }) => store.has('SELECT 1 FROM directory_sources WHERE edition = ?', toHex(edition)))
      .map(({ id, name }) => ({ key: id, title: `Finding another place for ${quoted(name)}` }))
  }

  /** Another of our devices may have replaced the edition already. */
  async replaceLost(id: string): Promise<void> {
    await this.services.publisher.pullOwn()
    if (this.stranded().some(({ key }) => key === id)) await this.update(id, { agreed: false, wait: 0 })
  }

  /** All that it takes to make a directory again. `undefined` if its table is on another device. */
  blueprint(card: Card): (Omit<Choices, 'wait'> & { file: Uint8Array; rule: Rule }) | undefined {
    return unlessRefused(() => ({
      ...this.#source(card.id, card),
      rule: this.#sameAudience(card),
      combinations: this.services.directoryCards.view(card).combinations,
      agreed: this.#editions.get(toHex(card.edition))?.agreed ?? false,
    }))
  }

  own(): Card[] {
    const { identity, directoryCards } = this.services
    return this.#editions.all().size > 0
      ? directoryCards.all().filter(({ owner }) => owner === identity.id)
      : []
  }

  secretOf({ edition }: Card): Parts {
    const secret = this.#editions.get(toHex(edition))?.keys?.secret
    if (secret) return secret
    throw new KithError('not-found', 'The directory has been replaced. Ask again.')
  }

  async #publish(
    { nonce, name, authority }: Standing,
    choices: Choices,
    old: Card | undefined,
  ): Promise<BuiltDirectoryView> {
    const { identity, store, roles, audiences, author, publisher, circles, helpers, clock } = this.services
    const { directoryCards, directoryAuthority, pool } = this.services
    const id = directoryId(identity.id, nonce)
    const rule =
      old && choices.to === undefined ? this.#sameAudience(old) : circles.rule(choices.to ?? 'friends')
    if (isAtom(rule, 'public'))
      throw new KithError('bad-audience', 'A directory is for friends. Choose a circle, or friends.')
    const members = audiences.roster.select(rule)
    if (authority !== undefined && authority !== identity.id && !members.includes(authority))
      throw new KithError(
        'bad-audience',
        'The authority must be in the audience, to know the columns. Add them.',
      )
    const { file, encoding } = choices.file
      ? { file: choices.file, encoding: choices.encoding }
      : this.#source(id, old)
    const agreed = (old && this.#editions.get(toHex(old.edition))?.agreed) ?? choices.agreed
    const server = await chooseBox(this.services, { named: choices.box, old: old?.box }, members, agreed)
    const protocol = await directoryAuthority.protocol(authority)
    const { secret, params } = await protocol.setup(
      authority === undefined ? undefined : await directoryAuthority.keyOf(authority, choices.wait),
    )

    const { encryptEntries, upload } = await import('./build.ts')
    const progress = this.#progress(name)
    const declared = choices.combinations ?? (old ? directoryCards.view(old).combinations : [])
    progress('reading', 0, 1)
    const table = await compute(pool, 'prepareTable', {
      directory: id,
      file,
      encoding,
      combinations: declared,
    })
    const entries = await encryptEntries(pool, table, protocol, secret, progress)
    const write = randomBytes(32)
    await upload(
      pool,
      table,
      entries,
      { line: roles.line, server: server.address, secret: write },
      progress,
    ).catch(async (error: unknown) => {
      await dropEdition(this.services, server, write)
      throw error
    })

    const { records, rowBytes, columns, combinations, folding, ranking, skipped, warnings } = table
    const [edition, at] = [editionOf(write), after(old, clock.now())]
    store.durably(() => {
      this.#editions.set(toHex(edition), { keys: { secret, write }, at, agreed: agreed || undefined })
      store.run(
        'INSERT INTO directory_sources VALUES (?, ?, ?, ?)',
        toHex(edition),
        id,
        encoding ?? null,
        file,
      )
    })
    const content = CARD.encode({
      nonce,
      name,
      at,
      records,
      rowBytes,
      columns,
      combinations,
      folding,
      ranking,
      box: server,
      edition,
      authority,
      params,
    })
    // A new subject and not an edit, so that the present audience gets it and nobody else.
    const subject = await author.create('directory', rule, content, { standing: true })
    store.run('DELETE FROM directory_sources WHERE directory = ? AND edition != ?', id, toHex(edition))
    warnings.push(...(await this.#retire(id, subject)))
    const operator = helpers.operatorOf(server)
    if (!agreed && operator !== undefined && [identity.id, ...members].includes(operator))
      warnings.push(
        'You or a member runs this box, so it is not isolated. With the owner, a box can tell what members ask.',
      )
    const { replicas } = await publisher.publish()
    return {
      ...directoryCards.view(await directoryCards.find(id, { own: true })),
      skipped,
      warnings,
      replicas,
    }
  }

  /** Deletes every edition but one, with its keys. Resolves to warnings. */
  async #retire(id: string, kept: string | undefined): Promise<string[]> {
    const { roles, author, directoryCards, clock } = this.services
    const warnings: string[] = []
    for (const card of directoryCards.editions().filter((each) => each.id === id && each.subject !== kept)) {
      const row = this.#editions.get(toHex(card.edition))
      if (row?.keys && !(await dropEdition(this.services, card.box, row.keys.write)))
        warnings.push(
          `${describe(roles.host, card.box.address, 'box')} could not be told to drop the old edition. It does so after a year unused.`,
        )
      this.#editions.set(toHex(card.edition), { keys: null, at: after(row, clock.now()) })
      await author.revise(card.subject, undefined)
    }
    return warnings
  }

  #source(id: string, old: Card | undefined): { file: Uint8Array; encoding: string | undefined } {
    const sql = 'SELECT file, encoding FROM directory_sources WHERE directory = ? AND edition = ?'
    const row =
      old &&
      this.services.store.get<{ file: Uint8Array; encoding: string | null }>(sql, id, toHex(old.edition))
    if (row) return { file: row.file, encoding: row.encoding ?? undefined }
    throw new KithError('not-found', 'This device does not have the current table. Give its file.')
  }

  /** At most one event for each per cent. It also ends a build when the node stops. */
  #progress(name: string): Progress {
    const { events, tasks } = this.services
    let last = ''
    return (phase, done, total) => {
      if (tasks.stopped)
        throw new KithError('stopped', 'Kith closed before the directory was ready. Start it again.')
      const percent = Math.floor((100 * done) / total)
      if (last !== (last = `${phase} ${percent}`))
        events.announce({ type: 'directory', name, phase, percent })
    }
  }

  #ruleOf({ subject }: Card): Rule {
    const { audiences } = this.services
    const found = audiences.subjects.get(subject)
    if (found) return audiences.ruleOf(found)
    throw new KithError('not-found', 'This device has not caught up with the directory. Try again.')
  }

  /** The earlier edition's audience. If a circle that it left out has been deleted, we cannot tell whom to leave out now. */
  #sameAudience(old: Card): Rule {
    const rule = this.#ruleOf(old)
    const [deleted] = this.services.circles.deletedExceptions(rule)
    if (deleted === undefined) return rule
    throw new KithError(
      'unknown-circle',
      `This directory left out the circle ${quoted(deleted)}, which has been deleted. Choose its audience again.`,
    )
  }

  async #evaluate(person: PersonId, bytes: Uint8Array): Promise<Uint8Array> {
    const { identity, audiences, circles, directoryCards, directoryAuthority } = this.services
    const { directory, edition, request } = TOKEN_REQUEST.decode(bytes)
    const card = directoryCards.all().find(({ id, owner }) => id === directory && owner === identity.id)
    if (
      !card ||
      card.authority !== undefined ||
      !audiences.roster.satisfies(circles.standing(this.#ruleOf(card)), person)
    )
      throw new KithError('refused', 'That directory is not open to you. Ask its owner.')
    if (!equal(card.edition, edition))
      throw new KithError('not-found', 'The directory has been replaced. Ask again.')
    charge(this.services, person, 'tokens', bytes, request.length)
    return PARTS.encode(
      await (await directoryAuthority.protocol(undefined)).respond(this.secretOf(card), request),
    )
  }
}
