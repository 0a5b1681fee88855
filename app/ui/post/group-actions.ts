import { Copy, Pin, PinOff, Trash2 } from 'lucide-react'
import { confirm } from '../kit/dialogs.tsx'
import type { Action } from '../kit/menus.tsx'
import { act, copy } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { PostView } from '../lib/types.ts'
import { reportAction } from '../tallies/entrances.tsx'

/** For an administrator, on anyone's post in their group. */
export function usePinAction({ id: post, group }: PostView): Action[] {
  const view = useKith(
    'groups.get',
    { group: group?.id ?? '' },
    { enabled: group?.administered ?? false },
  ).data
  if (!view?.own) return []
  const pinned = !view.pinned.includes(post)
  const run = (): void => act(call('groups.pin', { group: view.id, post, pinned }))
  return [{ label: pinned ? t('Pin to the top') : t('Unpin'), icon: pinned ? Pin : PinOff, run }]
}

/** What the menu of someone else's post gains when the post is in a group. */
export function groupActions({ id, group }: PostView): Action[] {
  if (!group) return []
  if (!group.administered)
    return [
      reportAction(id, group.id),
      { label: t('Copy its id, for the administrator'), icon: Copy, run: () => copy(id) },
    ]
  const remove = (): void =>
    confirm(
      t('Remove this post from the group?'),
      t('It leaves every member’s device, with its comments. Someone may have kept a copy.'),
      t('Remove'),
      () => call('groups.removePost', { group: group.id, post: id }),
    )
  return [{ label: t('Remove from the group'), icon: Trash2, danger: true, run: remove }]
}
