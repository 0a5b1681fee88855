/** The `group` commands and words for attestation. */
import { InvalidArgumentError, type Command } from 'commander'
import { KithError } from '../../../core/base/errors.ts'
import type { GroupView, QuoteView, Verdict } from '../../../core/features/groups/views.ts'
import type { Cli } from '../cli.ts'
import { readUpload } from '../input.ts'
import { table, when } from '../render.ts'

const REASONS: Record<Exclude<Verdict, 'verified'>, string> = {
  'no-enclave': 'no enclave made the keys',
  'no-quote': 'there is no quote for the current keys',
  unchecked: 'the quote has not been fetched yet',
  unreadable: 'the quote is damaged, or needs a newer Kith',
  'not-genuine': "the quote's signatures do not lead to Intel's root",
  revoked: 'Intel has revoked the processor, or a key that vouches for it',
  debug: 'the enclave runs in debug mode, so its memory can be read',
  'other-keys': 'the quote is for another group, or for other keys',
  'no-releases': 'no enclave has been released with this Kith, so there is none to compare it with',
  'unknown-enclave': 'the enclave is not one that this Kith knows as released',
  unpatched: 'the processor lacks a patch or a setting that Intel asks for',
  expired: "the quote's collateral has expired",
  early: "the quote's collateral is dated later than the time of the check",
}

/** A node that is still running 0.1.0 has checked nothing. */
export function attestationOf({ attestation }: Partial<GroupView>): GroupView['attestation'] {
  return attestation ?? { verdict: 'unchecked', quote: null }
}

export function protectionLine(view: GroupView): string {
  const [{ protection }, { verdict }] = [view, attestationOf(view)]
  if (protection !== 'hardware') {
    const where = protection === 'software' ? 'software, not in SGX' : 'a simulated enclave'
    return `Its keys are made in ${where}, so the administrator's computer could read the group.`
  }
  return verdict === 'verified'
    ? 'Verified: its current keys are made in a released SGX enclave.'
    : `The administrator says that its keys are made in an SGX enclave. That claim is unverified: ${REASONS[verdict]}.`
}

export function quoteLines(quote: QuoteView | null): string[] {
  if (!quote) return []
  const { measurement, release, patchLevel, advisories, from, until } = quote
  return table([
    ['Enclave', release ? `${measurement} (Kith ${release})` : measurement],
    ['Patch level', advisories.length > 0 ? `${patchLevel} (${advisories.join(', ')})` : patchLevel],
    ['Collateral', `${when(from)} to ${when(until)}`],
  ])
}

function date(text: string): number {
  const time = /^\d{4}-\d\d-\d\d(T.+)?$/.test(text) ? Date.parse(text) : NaN
  if (Number.isNaN(time)) throw new InvalidArgumentError('Give a date such as 2025-07-01.')
  return time
}

export function addQuotes(
  groups: Command,
  command: (name: string, description: string) => Command,
  cli: Cli,
): void {
  command('attest', "publish a new quote for the group's keys, on SGX hardware").action(
    async (group: string) => {
      const view = await cli.call('groups.attest', { group })
      cli.published(view, protectionLine(view))
    },
  )

  groups
    .command('check-quote')
    .description('check an SGX quote and its collateral, with no network and no profile')
    .argument('<QUOTE>', 'a file with a DCAP quote')
    .argument('<COLLATERAL>', 'a JSON file')
    .option('--at <DATE>', 'judge it as of then (default: now)', date)
    .action(async (quoteFile: string, collateralFile: string, { at = Date.now() }: { at?: number }) => {
      const [quote, collateral] = [await readUpload(quoteFile), await readUpload(collateralFile)]
      const { checkFiles } = await import('../../../core/spaces/group/dcap/files.ts')
      const checked = checkFiles(quote.data, collateral.data, at)
      const { genuine, verdict } = checked
      if (!genuine && verdict !== 'verified')
        throw new KithError('bad-quote', `The quote is refused: ${REASONS[verdict]}.`)
      cli.print(checked, [
        "The chain to Intel's root holds, and the enclave is not in debug mode.",
        ...quoteLines(checked.quote),
        verdict === 'verified'
          ? 'A group whose keys it names would be verified.'
          : `A group would not be verified by it: ${REASONS[verdict]}.`,
      ])
    })
}
