import { ShieldMinus, ShieldPlus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { confirm, DialogForm, showDialog } from '../kit/dialogs.tsx'
import type { Action } from '../kit/menus.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call, codeOf } from '../lib/node.ts'
import type { GroupView, PersonView } from '../lib/types.ts'

function Appoint({ group, who }: { group: string; who: string }): ReactNode {
  // Once they have read whose Kith is too old, the same button goes ahead.
  const [anyway, setAnyway] = useState(false)
  const appoint = (): Promise<unknown> =>
    call('groups.addAdmin', { group, who, anyway }).catch((error: unknown) => {
      setAnyway(codeOf(error) === 'outdated')
      throw error
    })
  return (
    <DialogForm action={anyway ? t('Do it anyway') : t('Make administrator')} submit={appoint}>
      <p className="muted">
        {t(
          'They can then do all that you can: add and remove anyone, you too, and delete the group. The group goes on if your computer is lost.',
        )}
      </p>
    </DialogForm>
  )
}

/** For an administrator's menu of one member. */
export function adminAction(
  { id: group, admins }: GroupView,
  { id: who, name, relation }: PersonView,
): Action | false {
  const values = { name: isolate(name) }
  if (!admins.some(({ id }) => id === who)) {
    const run = (): void =>
      showDialog(t('Make {name} an administrator?', values), <Appoint group={group} who={who} />)
    return { label: t('Make administrator'), icon: ShieldPlus, run }
  }
  const label = relation === 'me' ? t('Step down') : t('Remove as administrator')
  const run = (): void =>
    confirm(
      relation === 'me' ? t('Hand the group over?') : t('Remove {name} as an administrator?', values),
      relation === 'me'
        ? t('The other administrators run it from now on. Only they can make you one again.')
        : t(
            'They stay a member. For a week, removals that they made before hearing of this still take effect.',
          ),
      label,
      () => call('groups.removeAdmin', { group, who }),
    )
  return admins.length > 1 && { label, icon: ShieldMinus, run }
}
