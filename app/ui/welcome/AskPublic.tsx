import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { choosePublic, WHAT_IT_SEES } from '../connect/public.tsx'
import { Button } from '../kit/Button.tsx'
import { Note, Problem } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { Stage } from './Stage.tsx'

export default function AskPublic(): ReactNode {
  const { mutate, error } = useMutation({ mutationFn: choosePublic })
  return (
    <Stage
      title={t('Reach friends in other homes?')}
      lead={t(
        'Home routers hide computers from each other. Kith can find your friends through a public network, the one that IPFS uses, and then connect to them directly.',
      )}
    >
      <Note>{WHAT_IT_SEES}</Note>
      <p className="hint">
        {t(
          'Without it, Kith works on your own Wi-Fi, and with anyone whose router lets others in. You can change this in Settings.',
        )}
      </p>
      {error && <Problem error={error} />}
      <div className="form-actions">
        <Button onPress={() => mutate(false)}>{t('No, thanks')}</Button>
        <Button kind="primary" onPress={() => mutate(true)}>
          {t('Use the public network')}
        </Button>
      </div>
    </Stage>
  )
}
