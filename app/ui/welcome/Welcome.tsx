import { useMutation } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Field, Form } from '../kit/fields.tsx'
import { complain } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call, switchDemo } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'
import { cameToRestore, PHRASE_OWED } from './progress.ts'
import { useProtection } from './protection.tsx'
import { Restore } from './Restore.tsx'
import { Stage } from './Stage.tsx'

function Create({ onRestore }: { onRestore: () => void }): ReactNode {
  const [name, setName] = useState('')
  const protection = useProtection()
  const demo = useMutation({ mutationFn: () => switchDemo(true), onError: complain })
  const create = async (): Promise<void> => {
    await call('identity.create', { name, local: { [PHRASE_OWED]: 'yes' }, ...protection.chosen() })
    await refresh('status')
  }
  return (
    <Stage
      title={t('Welcome to Kith')}
      lead={t('Share with the people you choose. There is no company, no server and nothing to sign up for.')}
    >
      <Form action={t('Make my identity')} submit={create} ready={protection.ready}>
        <Field
          label={t('Your name')}
          hint={t('Friends will see it. You can change it later.')}
          value={name}
          onChange={setName}
          autoFocus
        />
        {protection.fields}
      </Form>
      <div className="row stage-links">
        <Button kind="quiet" onPress={onRestore}>
          {t('I have a recovery phrase')}
        </Button>
        <Button kind="quiet" isPending={demo.isPending} onPress={() => demo.mutate()}>
          {t('Visit the demo town')}
        </Button>
      </div>
    </Stage>
  )
}

export default function Welcome(): ReactNode {
  const [returning, setReturning] = useState(cameToRestore)
  return returning ? (
    <Restore onBack={() => setReturning(false)} />
  ) : (
    <Create onRestore={() => setReturning(true)} />
  )
}
