import { expect, test } from 'vitest'
import { faultOf, merged, messagesOf, PARTS, problemsOf } from './catalogues.ts'
import { nodeMessages } from './node-messages.ts'
import { parse } from './sources.ts'

const found = Object.fromEntries(PARTS.map((part) => [part, messagesOf(part).map(({ message }) => message)]))

test('every message can be extracted for translation, and is well formed', () => {
  expect(found.window).toContain('Write a post')
  expect(found.desktop).toContain('Open Kith')
  expect(found.node).toEqual(expect.arrayContaining(['Kith recovery kit', 'sent you a message']))
  expect(PARTS.flatMap((part) => found[part].filter((message) => faultOf(part, message, message)))).toEqual(
    [],
  )
})

test('the window speaks without jargon', () => {
  const jargon = /\b(DHT|envelopes?|libp2p|replicas?|attributes?|multiaddr|ciphertext|nodes?)\b/i
  expect(found.window.filter((message) => jargon.test(message))).toEqual([])
})

test("the node's sentences are found whole, in each wording, and without what only a log shows", () => {
  const code = [
    'const wrong = (why) => new KithError("usage", `${quoted(text)} ${why}. Try again.`)',
    'wrong(isLong ? `has ${count} letters` : "is empty")',
    'log("Nobody reads this."); throw new Error("This is a bug.")',
  ].join('\n')
  expect(nodeMessages(parse('core/x.ts', code)).map(({ message }) => message)).toEqual([
    '{name1} has {2} letters. Try again.',
    '{name1} is empty. Try again.',
  ])
})

test('the check names each fault of a catalogue, and a merge lets none in', () => {
  const messages = ['Hi {name}', 'Bye {name}', 'Yes', 'No'].map((message) => ({ message, file: 'x.ts' }))
  const catalogue = { 'Hi {name}': 'Hallo {Name}', 'Bye {name}': 'Tschüss {name', Old: 'Alt', Yes: 'Ja' }
  expect(problemsOf('window', messages, catalogue)).toEqual([
    '"Hi {name}" has other placeholders (Name) than its source (name)',
    expect.stringContaining('"Bye {name}" is not valid ICU'),
    '"Old" is stale',
    '"No" lacks a translation',
  ])
  const after = merged('window', messages, catalogue, { No: 'Nein', Yes: '{ja}' })
  expect(JSON.stringify(after)).toBe('{"No":"Nein","Yes":"Ja"}')
})
