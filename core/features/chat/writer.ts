import { toHex } from '../../base/bytes.ts'
import { nextTurn } from '../../base/clock.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { checkText } from '../../base/text.ts'
import { MESSAGE, MESSAGE_KIND, type Message } from '../../spaces/conversation/letter.ts'
import { checkEmoji } from '../../spaces/reactions.ts'
import type { Outdated, Revisable, Sent, SpaceId } from '../../spaces/space.ts'
import type { Upload } from '../media/api.ts'
import type { Row } from './log.ts'
import type { Services } from './module.ts'
import { REACTION } from './reaction.ts'

interface Draft {
  text: string
  attachments: Upload[]
  replyTo?: string | undefined
  forwarded?: true
}

/** Writing, changing and answering messages, in a chat or a conversation alike. */
export class MessageWriter extends Part<Services> {
  readonly #turns = new Map<SpaceId, number>()

  send(to: SpaceId, { text, attachments: uploads, replyTo, forwarded }: Draft): Promise<Sent> {
    const { spaces, media, messageLog, clock } = this.services
    const space = spaces.of({ space: to })
    checkText(text, LIMITS.messageText, 'The message', { mayBeEmpty: uploads.length > 0 })
    space.requireMember()
    const answered = replyTo === undefined ? undefined : this.#find(replyTo)
    if (answered && answered.space !== to)
      throw new KithError('not-found', 'The message that you are answering is in another conversation.')
    return media.attach(uploads, (attachments) => {
      const place = { turn: this.#nextTurn(to, messageLog.lastTurn(to)), time: clock.now() }
      const message: Message = {
        type: 'message',
        ...place,
        text,
        attachments,
        replyTo: answered?.id,
        forwarded,
      }
      return space.publish(MESSAGE_KIND, MESSAGE.encode(message))
    })
  }

  /** Its files are stored afresh, so that they outlast the original. Who wrote that is not passed on. */
  async forward(id: string, to: SpaceId): Promise<Sent> {
    const { uploads, messagePages } = this.services
    const view = messagePages.view(this.#find(id))
    const attachments: { upload: string; alt: string }[] = []
    try {
      for (const file of view.deleted ? [] : view.attachments)
        attachments.push({ upload: (await uploads.copy(file)).upload, alt: file.alt })
      return await this.send(to, { text: view.text ?? '', attachments, forwarded: true })
    } finally {
      for (const { upload } of attachments) uploads.discard(upload)
    }
  }

  async edit(id: string, text: string): Promise<Sent & Outdated> {
    const row = this.#own(id)
    if (row.kind !== MESSAGE_KIND)
      throw new KithError('usage', 'That is an event or a poll. Open it to change it.')
    const before = MESSAGE.decode(row.content)
    checkText(text, LIMITS.messageText, 'The message', { mayBeEmpty: before.attachments.length > 0 })
    return this.#revise(row, MESSAGE.revise(row.content, { ...before, text }))
  }

  async delete(id: string): Promise<Sent & Outdated> {
    return this.#revise(this.#own(id), undefined)
  }

  async react(id: string, emoji: string | null): Promise<Sent & Outdated> {
    const { identity, self, store, spaces, clock } = this.services
    checkEmoji(emoji)
    const row = this.#find(id)
    const space = spaces.of(row)
    if (row.kind !== MESSAGE_KIND || !space.reply)
      throw new KithError('usage', 'That is an event or a poll. Open it to react to it.')
    const sql = 'SELECT turn FROM message_reactions WHERE message = ? AND author = ?'
    const turn = nextTurn(clock, store.number(sql, row.id, identity.id))
    const note = { id: toHex(randomBytes(16)), bytes: REACTION.encode({ turn, name: self.name, emoji }) }
    const { replicas } = await space.reply(this.#item(row), note)
    return { id: row.id, replicas, outdated: await space.outdated() }
  }

  async #revise(row: Row, content: Uint8Array | undefined): Promise<Sent & Outdated> {
    const space = this.services.spaces.of(row)
    return { ...(await space.revise(this.#item(row), content)), outdated: await space.outdated() }
  }

  /** A message is saved only after the chat has been read, so the next may be written before it has its place. */
  #nextTurn(space: SpaceId, last: number): number {
    const turn = nextTurn(this.services.clock, Math.max(last, this.#turns.get(space) ?? 0))
    this.#turns.set(space, turn)
    return turn
  }

  #item({ space, id, revision }: Row): Revisable {
    return { id, revision, seed: this.services.items.find(space, id)?.seed as Uint8Array }
  }

  #find(id: string): Row {
    const row = this.services.messagePages.find(id)
    if (row.content.length > 0) return row
    throw new KithError('not-found', 'That message has been deleted.')
  }

  #own(id: string): Row {
    const row = this.#find(id)
    if (row.author === this.services.identity.id) return row
    throw new KithError('not-yours', 'Only its writer can change or delete a message.')
  }
}
