import { Lock, ShieldAlert, ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Note } from '../kit/states.tsx'
import { intl, t } from '../lib/i18n.ts'
import type { GroupView, QuoteView, Verdict } from '../lib/types.ts'
import { history } from './words.ts'

const REASONS: Record<Exclude<Verdict, 'verified' | 'no-enclave'>, () => string> = {
  'no-quote': () => t('The administrator has given no proof for the current keys.'),
  unchecked: () => t('The proof has not reached this device yet.'),
  unreadable: () => t('The proof is damaged, or needs a newer Kith.'),
  'not-genuine': () => t('The proof does not come from a processor that Intel vouches for.'),
  revoked: () => t('Intel no longer vouches for the administrator’s processor.'),
  debug: () => t('The keys are made in a test mode that lets the administrator see them.'),
  'other-keys': () => t('The proof is for another group, or for other keys.'),
  'no-releases': () => t('This version of Kith cannot verify any group yet.'),
  'unknown-enclave': () => t('The keys are made by a program that this Kith does not know.'),
  unpatched: () => t('The administrator’s computer lacks a security update or setting.'),
  expired: () => t('The proof has run out, and the administrator’s Kith has not renewed it.'),
  early: () => t('The proof is dated in the future. Check this device’s clock.'),
}

function explanation({ attestation: { verdict }, adminIsMember }: GroupView): string {
  if (verdict === 'verified') {
    return t(
      'This device has checked a proof from the administrator’s processor: the group’s current keys are made in secure hardware (Intel SGX), by a program released with Kith. Administrators still choose who gets a key, and could secretly give one to themselves.',
    )
  }
  if (verdict !== 'no-enclave') {
    return t(
      'The administrator says that the keys are made in secure hardware (Intel SGX), out of their own reach. Until that is verified, assume that they can read the group.',
    )
  }
  return adminIsMember
    ? t('The administrator is a member. The keys are made on their computer, without secure hardware.')
    : t(
        'The administrator is not a member, and Kith shows them nothing. But the keys are made on their computer without secure hardware, so with effort they could read the group.',
      )
}

function Proof({ quote }: { quote: QuoteView }): ReactNode {
  const { measurement, release, patchLevel, advisories, until } = quote
  return (
    <dl className="group-proof">
      <dt>{t('Key program')}</dt>
      <dd>{release ? t('Released with Kith {release}', { release }) : t('Not a released one')}</dd>
      <dt>{t('Its fingerprint')}</dt>
      <dd className="code">{measurement}</dd>
      <dt>{t('Intel’s rating')}</dt>
      <dd>{[patchLevel, ...advisories].join(', ')}</dd>
      <dt>{t('Proof valid until')}</dt>
      <dd>{intl.formatDate(until, { dateStyle: 'long' })}</dd>
    </dl>
  )
}

/** Nothing for an ordinary group whose administrator reads it anyway. */
function Standing({ group }: { group: GroupView }): ReactNode {
  const { verdict } = group.attestation
  if (verdict === 'verified')
    return <Note icon={ShieldCheck}>{t('This group’s extra protection is verified.')}</Note>
  if (verdict !== 'no-enclave') {
    return (
      <Note caution icon={ShieldAlert}>
        {t('This group’s extra protection is not verified, so assume that its administrator can read it.')}
      </Note>
    )
  }
  if (group.adminIsMember) return null
  return <Note>{t('The administrator is not a member, but with effort could read the group.')}</Note>
}

function showProtection(group: GroupView): void {
  const { verdict, quote } = group.attestation
  showDialog(
    t('How this group is protected'),
    <div className="group-protection">
      {verdict !== 'no-enclave' && <Standing group={group} />}
      {verdict !== 'no-enclave' && verdict !== 'verified' && <p>{REASONS[verdict]()}</p>}
      <p>{explanation(group)}</p>
      {quote && <Proof quote={quote} />}
    </div>,
  )
}

export function Protection({ group }: { group: GroupView }): ReactNode {
  return (
    <>
      <div className="group-privacy">
        <Note icon={Lock}>
          {t('Posts are encrypted for members.')} {history(group)}
        </Note>
        <Button kind="quiet" onPress={() => showProtection(group)}>
          {t('How it is protected')}
        </Button>
      </div>
      <Standing group={group} />
    </>
  )
}
