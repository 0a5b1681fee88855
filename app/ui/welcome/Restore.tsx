import { useState, type ReactNode } from 'react'
import { PublicTick } from '../connect/public.tsx'
import { Button } from '../kit/Button.tsx'
import { Field, Form } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'
import { restoring } from './progress.ts'
import { useProtection } from './protection.tsx'
import { Stage } from './Stage.tsx'

/** With `replacing`, there is a profile here that cannot be opened. */
export function Restore({ replacing, onBack }: { replacing?: boolean; onBack: () => void }): ReactNode {
  const [phrase, setPhrase] = useState('')
  const [peer, setPeer] = useState('')
  const protection = useProtection()
  const restore = async (): Promise<void> => {
    restoring.set(replacing ? 'locked' : 'empty')
    try {
      await call('identity.restore', { phrase, peer: peer.trim() || undefined, ...protection.chosen() })
    } finally {
      await refresh('status')
      restoring.set(null)
    }
  }
  return (
    <Stage
      title={t('Welcome back')}
      lead={t('Your twelve words bring back your friends, circles and posts.')}
    >
      <Form
        action={t('Restore')}
        submit={restore}
        ready={protection.ready}
        others={<Button onPress={onBack}>{t('Back')}</Button>}
      >
        {replacing && (
          <Note>
            {t(
              'What is locked on this device is set aside, not deleted. Drafts, and anything that was never sent, stay in that copy.',
            )}
          </Note>
        )}
        <Field
          label={t('Recovery phrase')}
          hint={t('The twelve words, or your whole recovery kit.')}
          rows={3}
          spellCheck="false"
          value={phrase}
          onChange={setPhrase}
          autoFocus
        />
        <PublicTick />
        <Field
          label={t('An invite or an address')}
          hint={t('Needed only if Kith finds nobody by itself. Any friend’s invite will do.')}
          spellCheck="false"
          value={peer}
          onChange={setPeer}
        />
        {protection.fields}
      </Form>
    </Stage>
  )
}
