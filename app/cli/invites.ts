/** What is said about an invite or a group's link, when it is made and when it is used. */
import type { InviteView, OpenInviteView } from '../../core/people/views.ts'
import { when } from './render.ts'
import { log, warn } from './terminal.ts'

const MEND = 'Run "kith doctor" for what to do, and then make another.'
const LIMITED: Partial<Record<InviteView['reach'], string>> = {
  unproven: `This has only an address that nobody outside has reached yet, and that your router may keep closed. ${MEND}`,
  nearby: `This names no address that works from another network, so it is only for someone nearby or who shares a peer with you. ${MEND}`,
}

export function explainReach({ reach, needsPublic }: InviteView, json: boolean): void {
  const limit = LIMITED[reach]
  if (limit) return warn(limit)
  if (json) return
  if (reach === 'while-open') log('Keep Kith running until it has been used.')
  if (needsPublic) log('They need the public network too: kith network public on')
}

export function inviteRow({ id, made, expires }: OpenInviteView): string[] {
  return [id, `made ${when(made)}`, `until ${when(expires)}`]
}

export function explainWait({ wantsPublic }: { wantsPublic: boolean }): void {
  if (wantsPublic)
    warn(
      'They are reached through the public network, which is off here. Allow it with: kith network public on',
    )
}
