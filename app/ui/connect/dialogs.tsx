/** Several screens open these, and none needs their code before then. */
import { lazy } from 'react'
import { showDialog } from '../kit/dialogs.tsx'
import { t } from '../lib/i18n.ts'

const Invite = lazy(() => import('./Invite.tsx'))
const AnyLink = lazy(() => import('./AnyLink.tsx'))

export function showInvite(): void {
  showDialog(t('Invite a friend'), <Invite />)
}

export function showAccept(link = ''): void {
  showDialog(t('Use an invite or a link'), <AnyLink initial={link} />)
}
