import { Argument } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import type { BenchOptions, Report, Row } from '../../../core/bench/report.ts'
import type { Commands } from '../cli.ts'
import { table } from '../render.ts'
import { log } from '../terminal.ts'

/** Each is loaded only when it is run. */
const BENCHMARKS = {
  pe: async () => (await import('../../../core/bench/pe.ts')).benchPe,
  feed: async () => (await import('../../../core/bench/feed.ts')).benchFeed,
  'feed-dht': async () => (await import('../../../core/bench/feed-dht.ts')).benchFeedDht,
  'feed-scale': async () => (await import('../../../core/bench/feed-scale.ts')).benchFeedScale,
  survival: async () => (await import('../../../core/bench/survival.ts')).benchSurvival,
  storage: async () => (await import('../../../core/bench/storage.ts')).benchStorage,
  forwarding: async () => (await import('../../../core/bench/forwarding.ts')).benchForwarding,
  idle: async () => (await import('../../../core/bench/idle.ts')).benchIdle,
  crowd: async () => (await import('../../../core/bench/crowd.ts')).benchCrowd,
  group: async () => (await import('../../../core/bench/group.ts')).benchGroup,
  chat: async () => (await import('../../../core/bench/chat.ts')).benchChat,
  search: async () => (await import('../../../core/bench/search.ts')).benchSearch,
  tally: async () => (await import('../../../core/bench/tally.ts')).benchTally,
  'tally-crowd': async () => (await import('../../../core/bench/tally-crowd.ts')).benchTallyCrowd,
  match: async () => (await import('../../../core/bench/match.ts')).benchMatch,
  window: async () => (await import('../../bench/window.ts')).benchWindow,
} satisfies Record<string, () => Promise<(options: BenchOptions) => Promise<Report>>>

function figure(value: number): string {
  return value.toLocaleString(
    'en',
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  )
}

function comparison({ kith, baseline }: Row): string {
  if (kith === baseline) return 'the same'
  if (kith === 0 || baseline === 0) return ''
  return kith < baseline ? `${figure(baseline / kith)}× less` : `${figure(kith / baseline)}× more`
}

function reportLines({ rows, details }: Report): string[] {
  const cells = rows.map((row) => {
    const { metric, unit, kith, baseline, baselineName } = row
    return [metric, figure(kith), figure(baseline), unit, comparison(row), baselineName]
  })
  const further = details.map(({ label, value, unit }) => [label, figure(value), unit])
  if (rows.length === 0) return table(further, [1])
  return [
    ...table([['Metric', 'Kith', 'Baseline', 'Unit', 'Kith takes', 'Baseline is'], ...cells], [1, 2]),
    ...(further.length > 0 ? ['', ...table(further, [1])] : []),
  ]
}

export const benchCommands: Commands = (program, cli) => {
  program
    .command('bench')
    .description('measure one part of Kith beside its baseline')
    .addArgument(new Argument('<NAME>', 'what to measure').choices(Object.keys(BENCHMARKS)))
    .option('--quick', 'use a smaller size, and end within 45 seconds')
    .action(async (name: keyof typeof BENCHMARKS, { quick = false }: { quick?: boolean }) => {
      // Several start Node for their baselines, and the packaged app has none.
      if (process.versions.electron)
        throw new KithError('usage', 'The packaged app cannot run benchmarks. Run them from a checkout.')
      // Other commands do not wait for it, but a figure must not depend on how far its build has come.
      await cli.prepare('native')
      if (name === 'window') await cli.prepare('ui')
      const bench = await BENCHMARKS[name]()
      const report = await bench({ quick, progress: log })
      cli.print(report, reportLines(report))
    })
}
