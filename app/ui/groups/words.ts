import { t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import type { GroupView } from '../lib/types.ts'

export function headcount({ members, admins, own }: GroupView): string {
  const values = { count: members, name: names(admins, 3) }
  return own && admins.length === 1
    ? t('{count, plural, one {# member} other {# members}} · run by you', values)
    : t('{count, plural, one {# member} other {# members}} · run by {name}', values)
}

export function protection({ protection, adminIsMember }: GroupView): string {
  if (adminIsMember && protection !== 'hardware') {
    return t(
      'Posts are encrypted for members, and the administrator is one. The keys are made on their computer, without secure hardware.',
    )
  }
  return protection === 'hardware'
    ? t(
        'Posts are encrypted for members. The administrator says that the keys are made in secure hardware, out of their own reach. Kith has not verified this.',
      )
    : t(
        'Posts are encrypted for members. The administrator is not one, and Kith shows them nothing. But the keys are made on their computer without secure hardware, so with effort they could read the group.',
      )
}

export function history({ sharesHistory }: GroupView): string {
  return sharesHistory
    ? t('Newcomers can read earlier posts.')
    : t('Newcomers see only what is posted after they join.')
}
