import type { ReactNode } from 'react'
import type { PollView } from '../../../core/features/polls/views.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { Note } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'

function offerRerun(poll: string): void {
  const rerun = async (agreed: boolean): Promise<void> => {
    await call('polls.rerun', { poll, agreed })
    closeDialog()
    tell(t('The poll has been asked again'))
  }
  showDialog(
    t('Ask this poll again?'),
    <AgreeingForm action={t('Ask again')} submit={rerun}>
      <p className="muted">
        {t('The same people get the same question. Nobody can open the old votes, so everyone votes anew.')}
      </p>
    </AgreeingForm>,
  )
}

/** What an author sees of a poll that has lost a helper. */
export function Stranded({ poll }: { poll: PollView }): ReactNode {
  return (
    <>
      <Note caution>
        {t(
          'A computer that counts this poll has stopped, or has been off for days. Without it there is no result.',
        )}
      </Note>
      <div className="row">
        <Button kind="primary" className="small" onPress={() => offerRerun(poll.id)}>
          {t('Ask again')}
        </Button>
      </div>
    </>
  )
}
