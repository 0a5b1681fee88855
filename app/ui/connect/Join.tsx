import type { ReactNode } from 'react'
import { NeedsPublic } from './public.tsx'
import { DialogForm } from '../kit/dialogs.tsx'
import { Problem } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'

export function Join({ link }: { link: string }): ReactNode {
  const { data: group, error } = useKith('groups.previewLink', { link }, { fresh: true })
  const join = async (): Promise<void> => {
    const { name, replicas } = await call('groups.join', { link })
    tell(
      replicas > 0
        ? t('You have asked to join {name}.', { name: isolate(name) })
        : t('{name} is out of reach for now. Kith sends your request as soon as it can.', {
            name: isolate(name),
          }),
    )
  }
  return (
    <DialogForm action={t('Ask to join')} submit={join} ready={group !== undefined}>
      {error && <Problem error={error} />}
      {group && (
        <div role="status">
          <strong>{t('A link to the group {name}', { name: isolate(group.name) })}</strong>
          <p className="hint">
            {t('The administrator sees your name and id. If they approve, so does everyone in the group.')}
          </p>
        </div>
      )}
      {group?.wantsPublic && <NeedsPublic />}
    </DialogForm>
  )
}
