import { useState, type ReactNode } from 'react'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { Await, Note } from '../kit/states.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { PHRASE_OWED } from '../welcome/progress.ts'

async function rescue(without: string[]): Promise<void> {
  // Noted first, so that the new phrase is shown even if the window closes halfway.
  await call('local.set', { key: PHRASE_OWED, value: 'yes' })
  await call('identity.rescue', { without }).catch(async (error: unknown) => {
    await call('local.set', { key: PHRASE_OWED, value: null })
    throw error
  })
  history.replaceState(null, '', href('account'))
  location.reload()
}

function Review(): ReactNode {
  const [without, setWithout] = useState<string[]>([])
  const friends = useKith('friends.list', { pull: true }, { fresh: true })
  return (
    <DialogForm
      danger
      action={t('Retire and move')}
      ready={friends.isSuccess}
      submit={() => rescue(without)}
      onDone={undefined}
    >
      <p className="muted">
        {t(
          'A thief may have added a friend, or put one in a circle. Untick anyone who should not come along.',
        )}
      </p>
      <Await query={friends}>
        {(all) =>
          all.map(({ id, name, circles }) => (
            <Tick
              key={id}
              label={isolate(name)}
              hint={intl.formatList(circles.map(isolate))}
              isSelected={!without.includes(id)}
              onChange={(comes) =>
                setWithout(comes ? without.filter((each) => each !== id) : [...without, id])
              }
            />
          ))
        }
      </Await>
      <Note caution>
        {t('This cannot be undone. Your old phrase, and your other devices, stop working.')}
      </Note>
    </DialogForm>
  )
}

export function offerRescue(): void {
  const next = (): Promise<void> => Promise.resolve(showDialog(t('Who comes along?'), <Review />))
  showDialog(
    t('Rescue your account'),
    <DialogForm action={t('Continue')} submit={next} onDone={undefined}>
      <p>
        {t(
          'Kith retires your identity. As each friend hears of it, the thief gets nothing new of theirs, and cannot write to them.',
        )}
      </p>
      <p>{t('You get a new identity with a new phrase. It keeps your posts, circles and conversations.')}</p>
      <p>{t('Then you call each friend and read them a few words, so that they know it is you.')}</p>
      <Note caution>
        {t(
          'This protects the future only. The thief keeps all that you could read until now, and can read new comments on your friends’ earlier posts.',
        )}
      </Note>
    </DialogForm>,
  )
}
