import { CircleCheck } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { NetworkView } from '../../../core/network/views.ts'
import { showForward } from '../connect/Forward.tsx'
import { NextStep } from '../connect/NextStep.tsx'
import { PublicTick } from '../connect/public.tsx'
import { Helping } from '../helpers/Helping.tsx'
import { Button } from '../kit/Button.tsx'
import { Copyable } from '../kit/Copyable.tsx'
import { Field, Form } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { Await, Note } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { FINDINGS } from './findings.ts'

function Health({ view }: { view: NetworkView }): ReactNode {
  const { findings, links } = view
  const count = (kind: string): number => links.filter((link) => link.kind === kind).length
  const lead = t(
    'Devices in reach: {local} nearby, {direct} directly over the internet, {relayed} through another.',
    {
      local: count('local'),
      direct: count('direct'),
      relayed: count('relayed'),
    },
  )
  return (
    <Section title={t('How Kith is doing')} lead={lead}>
      {findings.map(({ code, level }) => (
        <Note key={code} caution={level !== 'good'} icon={level === 'good' ? CircleCheck : undefined}>
          {FINDINGS[code]}
        </Note>
      ))}
      <NextStep view={view} />
    </Section>
  )
}

function Reaching({ forwarding }: Pick<NetworkView, 'forwarding'>): ReactNode {
  if (!forwarding) return null
  return (
    <Section title={t('Friends in other homes')}>
      <PublicTick />
      <div className="row">
        <Button onPress={() => showForward(forwarding)}>
          {forwarding.announced === null ? t('Set up a forwarded port') : t('Change the forwarded port')}
        </Button>
      </div>
    </Section>
  )
}

function Connect({ addresses }: { addresses: string[] }): ReactNode {
  const [peer, setPeer] = useState('')
  const connected = (): void => {
    setPeer('')
    tell(t('Connected'))
  }
  return (
    <Section title={t('Connect to someone')}>
      <Form
        action={t('Connect')}
        ready={peer.trim() !== ''}
        submit={() => call('network.connect', { peer: peer.trim() })}
        onDone={connected}
      >
        <Field
          label={t('An invite or an address')}
          hint={t('Paste a fresh invite from a friend who is online. This does not accept it.')}
          spellCheck="false"
          value={peer}
          onChange={setPeer}
        />
      </Form>
      {addresses.length > 0 && (
        <details className="addresses">
          <summary>{t('This device’s addresses')}</summary>
          {addresses.map((address) => (
            <Copyable key={address} text={address} label={t('Copy this address')} />
          ))}
        </details>
      )}
    </Section>
  )
}

export default function NetworkScreen(): ReactNode {
  return (
    <Page title={t('Network')}>
      <Await query={useKith('network.examine', {}, { fresh: true })}>
        {(view) => (
          <>
            <Health view={view} />
            <Reaching forwarding={view.forwarding} />
            <Connect addresses={view.addresses} />
            <Helping />
          </>
        )}
      </Await>
    </Page>
  )
}
