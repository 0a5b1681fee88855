/** A simulation's outcome in words, and as one HTML page that needs nothing else. */
import { SECOND } from '../../base/limits.ts'
import { barChart, cumulative, escaped, figure, lineChart } from './chart.ts'
import { quantile } from '../measures.ts'
import type { Outcome } from './simulate.ts'

const MB = 1e6
const PROBLEMS_SHOWN = 50

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #26231f; background: #f7f5f0; max-width: 1120px; margin: 0 auto; padding: 24px }
h1 { margin: 0 } h2 { font-size: 16px; margin: 0 } p { margin: 4px 0 10px; color: #555 }
.verdict { font-size: 19px; font-weight: 600; color: #1f7a68 } .verdict.failed { color: #b3261e }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 16px }
section { background: #fff; border: 1px solid #e4e1da; border-radius: 10px; padding: 16px }
table { width: 100%; border-collapse: collapse } th { text-align: left; font-weight: 400; color: #555 }
td, th { padding: 5px 0; border-top: 1px solid #eee } td { text-align: right }`

export function verdictOf({ delivered, expected, leaked }: Outcome): string {
  return `${figure(delivered)} of ${figure(expected)} expected reads delivered, and ${leaked === 0 ? 'none' : figure(leaked)} leaked.`
}

export function summaryOf(outcome: Outcome): [string, string][] {
  const { nodes, lookUps, readDelays, firstSync, largestKeyFile: file } = outcome
  const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length
  const posted = firstSync.post === null ? '' : `; a post meanwhile ${figure(firstSync.post)} ms`
  return [
    ['Nodes, people, posts', [outcome.peers, outcome.people, outcome.posts].map(figure).join(', ')],
    ['Time and memory', `${figure(outcome.seconds)} s, ${figure(outcome.memoryBytes / MB)} MB`],
    [
      'A read of one holder',
      `median ${figure(quantile(readDelays, 0.5))} ms, 99% within ${figure(quantile(readDelays, 0.99))} ms`,
    ],
    [
      'A full look-up, mean',
      `${figure(mean(lookUps.map(({ hops }) => hops)))} hops, ${figure(mean(lookUps.map(({ requests }) => requests)))} requests, ${figure(mean(lookUps.map(({ ms }) => ms)))} ms`,
    ],
    [
      'Each node, mean',
      `stores ${figure(mean(nodes.map(({ stored }) => stored)) / MB)} MB, sent ${figure(mean(nodes.map(({ sent }) => sent)) / MB)} MB`,
    ],
    [`First sync of ${figure(firstSync.friends)} friends`, `${figure(firstSync.whole)} ms${posted}`],
    ['That person’s largest key file', `${file.keys} keys in ${figure(file.bytes)} bytes`],
    ...lightSummary(outcome),
  ]
}

function lightSummary({
  hours,
  bytesPerPersonPerDay = 0,
  busiestDays = [],
  arrival,
}: Outcome): [string, string][] {
  if (!hours) return []
  const days = busiestDays.map(({ bytes }) => figure(bytes / MB)).join(', ')
  const arrives = arrival && `median ${figure(arrival.median)} ms, 95% within ${figure(arrival.p95)} ms`
  return [
    ['That person’s traffic, day by day', `${days} MB`],
    ['A person’s traffic in a day, mean', `${figure(bytesPerPersonPerDay / MB)} MB`],
    ['A post reaches a friend who is on', arrives ?? 'nobody was on'],
  ]
}

function charts({ light, shown, rounds, lookUps, readDelays, nodes }: Outcome): [string, string, string][] {
  const perNode = (y: string, values: number[]): string =>
    barChart(
      { x: 'nodes, the largest first', y },
      values.toSorted((a, b) => b - a).map((value) => ({ value: value / MB })),
    )
  const hops = Array.from({ length: Math.max(3, ...lookUps.map((each) => each.hops)) }, (_, index) => ({
    name: String(index + 1),
    value: lookUps.filter((each) => each.hops === index + 1).length,
  }))
  const shares = (values: number[]): [number, number][] => cumulative(values, 100 / values.length)
  const delivery = rounds.map(({ event, expected, delivered }) => ({
    name: event,
    value: expected ? (100 * delivered) / expected : 100,
  }))
  return [
    [
      'Posts shown over time',
      'All readers together.',
      lineChart({ x: 'seconds from the first post', y: 'posts shown' }, [
        { points: cumulative(shown.map((ms) => ms / SECOND)) },
      ]),
    ],
    [
      'Delivery after each event',
      'Of all that the people present should have by then.',
      barChart({ x: 'round', y: '% delivered' }, delivery),
    ],
    [
      'Look-up hops',
      'Referrals until the closest node, in Kademlia look-ups of random addresses.',
      barChart({ x: 'hops', y: 'look-ups' }, hops),
    ],
    [
      'Delays',
      light
        ? 'In virtual time, where computing takes none.'
        : 'They include waiting for a thread that many nodes share.',
      lineChart({ x: 'ms', y: '% finished' }, [
        { name: 'read of a holder', points: shares(readDelays) },
        { name: 'full look-up', points: shares(lookUps.map(({ ms }) => ms)) },
      ]),
    ],
    [
      'Traffic',
      'Everything that each node sent, from joining on.',
      perNode(
        'MB sent',
        nodes.map(({ sent }) => sent),
      ),
    ],
    [
      'Storage',
      'Records that each node holds for the network.',
      perNode(
        'MB held',
        nodes.map(({ stored }) => stored),
      ),
    ],
  ]
}

export function pageOf(outcome: Outcome): string {
  const title = escaped(`Kith simulation: ${outcome.scenario}`)
  const table = (heading: string, rows: [string, string][]): string =>
    `<section><h2>${heading}</h2><table>${rows.map(([name, value]) => `<tr><th>${escaped(name)}</th><td>${escaped(value)}</td></tr>`).join('')}</table></section>`
  const problems = outcome.problems.slice(0, PROBLEMS_SHOWN).map((problem) => `<li>${escaped(problem)}</li>`)
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p class="verdict${problems.length > 0 ? ' failed' : ''}">${verdictOf(outcome)}</p>
<p>${outcome.light ? 'Nodes without libp2p, in virtual time' : 'Real nodes on a simulated link'}, with seed ${outcome.seed}.</p>
${problems.length > 0 ? `<ul>${problems.join('')}</ul>` : ''}
<main>
${charts(outcome)
  .map(([heading, note, svg]) => `<section><h2>${heading}</h2><p>${note}</p>${svg}</section>`)
  .join('\n')}
${table('Figures', summaryOf(outcome))}
${table(
  'Phases',
  Object.entries(outcome.timings)
    .filter(([, ms]) => ms > 0)
    .map(([phase, ms]) => [phase, `${figure(ms / SECOND)} s`]),
)}
</main></html>
`
}
