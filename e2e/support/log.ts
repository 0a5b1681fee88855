/** A node logs when work in the background fails, which no call reports. Such a line fails the test that is running. */
import type { Readable } from 'node:stream'
import { afterAll, afterEach, expect } from 'vitest'

/** What a node that stays may say although nothing is wrong: its health, a warning to the person, and how it started. */
const HARMLESS =
  /^(\d{4}-\d\d-\d\dT\S+ \d+ peers?, holding|warning: |Building sgx-helper|Waiting for another command|.*is served to a browser)/
/** A command also talks to the person on standard error, so there a failure is known by its form: "syncing: why". */
const FAILURE = /^(?!warning: )[a-z][^:]*: (?!\d+%$)|Something unexpected went wrong/

const lines: { who: string; line: string; stays: () => boolean }[] = []
let expected: RegExp[] = []

/** The `log` option for a node in this process. */
export function logOf(who: string, stays = () => true) {
  return (line: string) => void lines.push({ who, line, stays })
}

/** Reads Kith's own lines from a process's standard error. Electron writes others there too. */
export function watchLog(who: string, stderr: Readable, stays?: () => boolean) {
  const log = logOf(who, stays)
  let unfinished = ''
  stderr.setEncoding('utf8').on('data', (text) => {
    const whole = (unfinished + text).split('\n')
    unfinished = whole.pop()
    for (const line of whole) if (line.startsWith('kith: ')) log(line.slice('kith: '.length))
  })
}

/** Lets such lines pass until the end of this test, which provokes them. */
export function allowLog(...patterns: RegExp[]) {
  expected.push(...patterns)
}

function check() {
  const unexpected = lines
    .splice(0)
    .filter(({ line, stays }) => (stays() ? !HARMLESS.test(line) : FAILURE.test(line)))
    .filter(({ line }) => !expected.some((pattern) => pattern.test(line)))
  expected = []
  expect(
    unexpected.map(({ who, line }) => `${who}: ${line}`),
    'unexpected lines in a log',
  ).toEqual([])
}

afterEach(check)
afterAll(check)
