import { useState, type ReactNode } from 'react'
import type { NetworkView } from '../../../core/network/views.ts'
import { Button } from '../kit/Button.tsx'
import { closeDialog, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { act, tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'

type Forwarding = NonNullable<NetworkView['forwarding']>

async function announce(address: string | null): Promise<void> {
  await call('network.forward', { address })
  await refresh('network.examine')
}

function Forward({ host, port, publicIp, announced }: Forwarding): ReactNode {
  const [, givenHost = '', givenPort = String(port)] = /^(?:(.*):)?(\d+)$/.exec(announced ?? '') ?? []
  const [outside, setOutside] = useState(givenHost)
  const [outsidePort, setOutsidePort] = useState(givenPort)
  const save = async (): Promise<void> => {
    await announce([outside.trim(), outsidePort.trim()].filter(Boolean).join(':'))
    tell(t('Kith now tells others of that port.'))
  }
  const stop = <Button onPress={() => act(announce(null).then(closeDialog))}>{t('Stop using it')}</Button>
  return (
    <DialogForm
      action={t('I have forwarded it')}
      submit={save}
      ready={outsidePort.trim() !== '' && (publicIp !== null || outside.trim() !== '')}
      {...(announced !== null && { others: stop })}
    >
      <p>
        {t(
          'Open your router’s settings and look for “Port forwarding”. Forward TCP port {port} to this computer, which is {host}.',
          { port: String(port), host: host ?? t('listed there by its name') },
        )}
      </p>
      <p className="hint">{t('If it offers “UPnP”, switching that on is enough, and Kith does the rest.')}</p>
      <Field
        label={t('The port on the outside')}
        inputMode="numeric"
        value={outsidePort}
        onChange={setOutsidePort}
      />
      <Field
        label={t('Your public address')}
        hint={
          publicIp === null
            ? t('Your router’s status page shows it. A name such as home.example.org also works.')
            : t('Leave it empty, and Kith follows it as it changes. Now it is {address}.', {
                address: publicIp,
              })
        }
        spellCheck="false"
        value={outside}
        onChange={setOutside}
      />
    </DialogForm>
  )
}

export function showForward(forwarding: Forwarding): void {
  showDialog(t('Forward a port'), <Forward {...forwarding} />)
}
