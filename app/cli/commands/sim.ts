import { accessSync, constants, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { LIMITS } from '../../../core/base/limits.ts'
import type { Progress } from '../../../core/sim/run/society.ts'
import type { Commands } from '../cli.ts'
import { fileError } from '../../host/file-error.ts'
import { encodingOption, notEmpty, wholeNumber, type EncodingFlags } from '../input.ts'
import { table } from '../render.ts'
import { log, warn } from '../terminal.ts'

const PROBLEMS_SHOWN = 10

interface Flags extends EncodingFlags {
  peers?: number
  light?: boolean
  people?: number
  hours?: number
  seed?: number
  report?: string
}

/** A bar for each phase on a terminal, and elsewhere a line as each one ends. */
async function showProgress(): Promise<Progress> {
  const { SingleBar } = (await import('cli-progress')).default
  const bar = new SingleBar({
    stream: process.stderr,
    format: '{bar} {phase} {value}/{total}',
    stopOnComplete: true,
  })
  return (phase, done, total) => {
    if (!process.stderr.isTTY) return void (done === total && log(`${phase}: ${total} done`))
    if (done === 1) bar.start(total, 0, { phase })
    bar.update(done)
  }
}

function writing(path: string, work: () => void): void {
  try {
    work()
  } catch (error) {
    throw fileError('write', path, error)
  }
}

export const simCommands: Commands = (program, cli) => {
  program
    .command('sim')
    .description('run a network of real nodes in this process, and check who read what')
    .argument(
      '[SCENARIO]',
      'steady, lossy, churn, partition, hostile, homes, popular, or a JSON file',
      'steady',
    )
    .option('--peers <N>', 'how many nodes (default: 20)', wholeNumber(2, LIMITS.lightPeers))
    .option('--light', 'without libp2p and in virtual time, for thousands of nodes')
    .option(
      '--people <N>',
      'how many nodes have an account (default: all, or up to 100 with --light)',
      wholeNumber(2, LIMITS.simulatedPeers),
    )
    .option(
      '--hours <N>',
      'with --light: spread the posts over this long, and let nobody pull',
      wholeNumber(1, LIMITS.simulatedHours),
    )
    .option('--seed <N>', 'fixes who knows whom and who posts what (default: 1)', wholeNumber(0))
    .addOption(encodingOption('the scenario and its files'))
    .option('--report <FILE.html>', 'write a page with charts', notEmpty)
    .action(async (name: string, { report, ...changes }: Flags) => {
      const [{ loadScenario }, { simulate }, { pageOf, summaryOf, verdictOf }] = await Promise.all([
        import('../../../core/sim/run/scenario.ts'),
        import('../../../core/sim/run/simulate.ts'),
        import('../../../core/sim/run/page.ts'),
      ])
      const scenario = { ...loadScenario(name, changes.encoding), ...changes }
      // Better to learn of a mistyped folder now than after the run.
      if (report) writing(report, () => accessSync(dirname(resolve(report)), constants.W_OK))
      const outcome = await simulate(scenario, await showProgress())
      // The long series are for the charts.
      const brief = { ...outcome, shown: undefined, readDelays: undefined }
      if (report) writing(report, () => writeFileSync(report, pageOf(outcome)))
      cli.print(brief, [verdictOf(outcome), '', ...table(summaryOf(outcome))])
      for (const problem of outcome.problems.slice(0, PROBLEMS_SHOWN)) warn(problem)
      if (outcome.problems.length > 0) process.exitCode = 1
    })
}
