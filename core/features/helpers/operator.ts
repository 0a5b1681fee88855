import { toHex, utf8 } from '../../base/bytes.ts'
import { z } from 'zod'
import { format } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { signNote } from '../../identity/note.ts'
import type { Services } from './module.ts'

export const VOUCH = format('vouch for a helper', 1, z.literal('helper'))

/** Gives the node's roles what only an account has: friends, and channels to leave things in. */
export function lendToRoles(services: Services): void {
  const { identity, network, roles, channels, publisher, people } = services
  const { helperOffers, helperErrands, helperDesk } = services
  roles.host.vouch = signNote(identity, utf8(network.self), VOUCH, 'helper').bytes
  roles.host.operator = {
    pass: () => helperDesk.pass,
    passFor: (peer) => helperOffers.of(peer)?.pass,
    nameOf(peer) {
      const offer = helperOffers.of(peer)
      return offer && people.view(offer.person).name
    },
    run: (errand, work) => helperErrands.run(errand, work),
    pin: (board, notice) =>
      publisher.change(() =>
        channels.append(board, toHex(hash('tally-notice', board, notice)), notice, { hidden: true }),
      ),
    async notices(board, onChange) {
      const notices: Uint8Array[] = []
      await channels.pull(board, {
        again: true,
        hidden: true,
        receive: (notice) => void notices.push(notice),
        onChange: () => (helperDesk.answerSoon(), onChange?.()),
      })
      return notices
    },
    readInbox: helperDesk.pull,
    readUntil: () => helperDesk.readUntil,
  }
}
