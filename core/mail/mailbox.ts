import type { Format } from '../base/codec.ts'
import { sealTo, unsealAs } from '../base/keys.ts'
import { Part } from '../base/module.ts'
import type { Identity } from '../identity/identity.ts'
import { signNote, verifyNote, type Note } from '../identity/note.ts'
import type { Listener } from '../network/channels.ts'
import type { Services } from './module.ts'

/** A place to leave messages of one format. Holders keep them, so writer and reader need never be online together. */
export interface Mailbox<Body, Opened = Note<Body>> {
  /** The secret of its channel. Anyone who knows it can add entries, and fetch them all. */
  address: Uint8Array
  /** Holders must not see who writes to it. */
  hidden?: boolean
  /** While it waits to leave, a message with the same `id` is not queued again. */
  seal(writer: Identity, body: Body): { id: string; bytes: Uint8Array }
  /** Throws a `KithError` for an entry that is damaged, forged or meant for someone else. */
  open(reader: Identity, bytes: Uint8Array): Opened
}

/** Messages are signed, and anyone who knows the address can read them. The reader must check who the author is. */
export function signed<Body>(address: Uint8Array, format: Format<Body>): Mailbox<Body> {
  return {
    address,
    seal: (writer, body) => signNote(writer, address, format, body),
    open: (_, bytes) => verifyNote(address, format, bytes),
  }
}

/** Messages are signed and then encrypted, so only the owner of the agreement key `to` sees who wrote what. */
export function sealed<Body>(address: Uint8Array, format: Format<Body>, to: Uint8Array): Mailbox<Body> {
  return {
    address,
    seal(writer, body) {
      const { id, bytes } = signNote(writer, address, format, body)
      return { id, bytes: sealTo(to, bytes) }
    },
    open: (reader, bytes) => verifyNote(address, format, unsealAs(reader.agreer, bytes)),
  }
}

/** A channel's `Listener`, for messages that have been opened. */
export interface Reader<Opened> extends Pick<Listener, 'onChange' | 'lasting'> {
  receive: (message: Opened) => void
  only?: (message: Opened) => boolean
}

/** Writes to mailboxes and reads them, as this account. */
export class Mail extends Part<Services> {
  /** Returns the message's id. It leaves with the next publication, and waits under that id or `name`. Call it inside a transaction. */
  send<Body>(mailbox: Mailbox<Body, unknown>, body: Body, name?: string): string {
    const { identity, channels } = this.services
    const { id, bytes } = mailbox.seal(identity, body)
    channels.append(mailbox.address, name ?? id, bytes, { hidden: mailbox.hidden ?? false })
    return id
  }

  /** Hands over each message that this device has not read yet. Entries that do not open are dropped. */
  async pull<Opened>(
    mailbox: Mailbox<never, Opened>,
    { receive, only, ...rest }: Reader<Opened>,
  ): Promise<void> {
    const { identity, channels } = this.services
    await channels.pull(mailbox.address, {
      ...rest,
      receive: (bytes) => receive(mailbox.open(identity, bytes)),
      only: only && ((bytes) => only(mailbox.open(identity, bytes))),
    })
  }
}
