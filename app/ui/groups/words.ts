import { t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import type { GroupView } from '../lib/types.ts'

export function headcount({ members, admins, own }: GroupView): string {
  const values = { count: members, name: names(admins, 3) }
  return own && admins.length === 1
    ? t('{count, plural, one {# member} other {# members}} · run by you', values)
    : t('{count, plural, one {# member} other {# members}} · run by {name}', values)
}

export function history({ sharesHistory }: GroupView): string {
  return sharesHistory
    ? t('Newcomers can read earlier posts.')
    : t('Newcomers see only what is posted after they join.')
}
