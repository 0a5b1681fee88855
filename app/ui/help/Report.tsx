import { useMutation } from '@tanstack/react-query'
import { Copy, Download, Stethoscope } from 'lucide-react'
import type { ReactNode } from 'react'
import { diagnosticReport } from '../../host/diagnostics.ts'
import { Button } from '../kit/Button.tsx'
import { Section } from '../kit/Page.tsx'
import { Problem } from '../kit/states.tsx'
import { act, copy } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { bridge, call, withShell } from '../lib/node.ts'

async function makeReport(): Promise<string> {
  const { shell } = await bridge
  const [{ demo }, status, doctor] = await Promise.all([
    shell.state(),
    call('status', {}),
    call('network.examine', {}),
  ])
  return diagnosticReport({ system: shell.system, demo, status, doctor })
}

const save = (report: string): Promise<void> =>
  withShell((shell) => shell.saveFile('kith-report.txt', new TextEncoder().encode(`${report}\n`)))

export function Report(): ReactNode {
  const { data: report, error, isPending, mutate } = useMutation({ mutationFn: makeReport })
  return (
    <Section
      title={t('Diagnostic report')}
      lead={t(
        'Give this to whoever helps you with a fault. It has no names, messages, addresses or file names, and Kith sends it nowhere.',
      )}
    >
      <div className="row">
        <Button icon={Stethoscope} isPending={isPending} onPress={() => mutate()}>
          {t('Make a report')}
        </Button>
        {report && (
          <>
            <Button icon={Copy} onPress={() => copy(report)}>
              {t('Copy the report')}
            </Button>
            <Button icon={Download} onPress={() => act(save(report))}>
              {t('Save the report')}
            </Button>
          </>
        )}
      </div>
      {error && <Problem error={error} />}
      {report && (
        <pre className="code report" lang="en" dir="ltr">
          {report}
        </pre>
      )}
    </Section>
  )
}
