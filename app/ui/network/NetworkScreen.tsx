import { CircleCheck } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { NetworkView } from '../../../core/network/views.ts'
import { Button } from '../kit/Button.tsx'
import { Copyable } from '../kit/Copyable.tsx'
import { Field, Form, Segments, Tick } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { Await, Note } from '../kit/states.tsx'
import { act, tell } from '../kit/toasts.tsx'
import { formatBytes, intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { FINDINGS } from './findings.ts'
import { showForward } from './Forward.tsx'
import { NextStep } from './NextStep.tsx'
import { PublicTick } from './public.tsx'

const GIGABYTE = 2 ** 30
const BUDGETS = [0.5, 2, 10, 50].map((gigabytes) => gigabytes * GIGABYTE)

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

function Giving({ budget }: Pick<NetworkView, 'budget'>): ReactNode {
  const helps = useKith('helpers.own', {}).data?.helps ?? false
  const options = [...new Set([...BUDGETS, budget.bytes])]
    .sort((a, b) => a - b)
    .map((bytes) => ({
      value: String(bytes),
      label: intl.formatNumber(bytes / GIGABYTE, { style: 'unit', unit: 'gigabyte' }),
    }))
  const setBudget = (bytes: string): void =>
    act(call('network.setBudget', { bytes: Number(bytes) }).then(() => refresh('network.examine')))
  return (
    <Section
      title={t('Room for others')}
      lead={t(
        'Kith has no server, so every device keeps a share. This one keeps {size} that it cannot read.',
        {
          size: formatBytes(budget.held),
        },
      )}
    >
      <Segments label={t('At most')} options={options} value={String(budget.bytes)} onChange={setBudget} />
      <Tick
        label={t('Also help with other people’s private searches and polls')}
        isSelected={helps}
        onChange={(on) => act(call('helpers.own', { helps: on }).then(() => refresh('helpers.own')))}
      />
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
            <Giving budget={view.budget} />
          </>
        )}
      </Await>
    </Page>
  )
}
