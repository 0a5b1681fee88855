import { LifeBuoy, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { Await, Note } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { t } from '../lib/i18n.ts'
import { useKith, useShellState } from '../lib/queries.ts'
import { offerDeletion } from './DeleteAccount.tsx'
import { useGuard } from './guard.ts'
import { Locking } from './Locking.tsx'
import { Moving } from './Moving.tsx'
import { offerRescue } from './Rescue.tsx'

function Devices(): ReactNode {
  return (
    <Section
      title={t('Your devices')}
      lead={t(
        'Each one says for itself when it was on, to within half a day. A thief’s can stay off this list.',
      )}
    >
      <Await query={useKith('devices.list', {}, { fresh: true })}>
        {(devices) => (
          <ul className="people">
            {devices.map(({ id, name, system, seen, isThis }) => (
              <li key={id} className="row">
                <bdi className="name">{name}</bdi>
                <span className="hint grow">{system}</span>
                <span className="hint">{isThis ? t('This device') : <Time time={seen} />}</span>
              </li>
            ))}
          </ul>
        )}
      </Await>
    </Section>
  )
}

export default function AccountScreen(): ReactNode {
  const [isDemo, guarded] = [useShellState().data?.demo, useGuard()]
  return (
    <Page title={t('Devices and safety')}>
      <Moving />
      <Devices />
      {isDemo ? (
        <Note>
          {t('Locking, rescuing and deleting are for your own account, and not for the demo town.')}
        </Note>
      ) : (
        <>
          <Locking />
          <Section
            title={t('A device was stolen, or someone saw your phrase')}
            lead={t('They can read everything and write as you, until you move to a new identity.')}
          >
            <div className="row">
              <Button icon={LifeBuoy} onPress={guarded(offerRescue)}>
                {t('Rescue my account')}
              </Button>
            </div>
          </Section>
          <Section title={t('Leaving Kith')}>
            <div className="row">
              <Button icon={Trash2} onPress={guarded(offerDeletion)}>
                {t('Delete my account')}
              </Button>
            </div>
          </Section>
        </>
      )}
    </Page>
  )
}
