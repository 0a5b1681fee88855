import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { identityFrom, newPhrase } from '../identity/identity.ts'
import { readInvite, writeInvite } from './invite.ts'

const identity = identityFrom(newPhrase())
const addresses = ['/ip4/127.0.0.1/tcp/4001/p2p/12D3KooWC5uDFeycveJ2rLZgncMHL8iJMxUU5dR15Q4YwZ1LVdNw']
const invite = writeInvite(identity, { secret: new Uint8Array(16), expires: 1, name: 'Zoë 🌱', addresses })
const wrapped = (separator) => invite.match(/.{1,60}/g).join(separator)

test.each([
  ['words around it', `Hi! Join me on Kith: ${invite}. See you there`],
  ['angle brackets', `<${invite}>`],
  ['a Markdown link', `[${invite.slice(0, 40)}…](${invite})`],
  ['wrapped lines', wrapped('\r\n')],
  ['a quoted reply', `> > ${wrapped('\n> > ')}`],
  ['soft line breaks', wrapped('=\r\n')],
  ['invisible characters', wrapped('\u200b\u00ad')],
  ['HTML', `<p>${wrapped('<wbr>&shy;')}</p>`],
  ['percent-encoding', encodeURIComponent(invite)],
  ['capitals', invite.toUpperCase()],
  ['a trailing slash', `${invite}/`],
])('an invite survives %s', (_, text) => {
  expect(readInvite(text)).toMatchObject({ id: identity.id, name: 'Zoë 🌱', addresses })
})

test('an invite with any character changed, or cut anywhere, is called damaged', async () => {
  const property = fc.property(fc.nat(invite.length - 1), (place) => {
    const changed = invite.slice(0, place) + (invite[place] === 'q' ? 'z' : 'q') + invite.slice(place + 1)
    for (const text of [changed, invite.slice(0, place)]) {
      expect(() => readInvite(text)).toThrow(expect.objectContaining({ code: 'invite-damaged' }))
    }
  })
  await fc.assert(property, { seed: 4, numRuns: 300 })
})
