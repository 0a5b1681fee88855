import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from 'react-aria-components'
import { t } from '../lib/i18n.ts'
import { messageOf } from '../lib/node.ts'
import { noteWork } from '../lib/presses.ts'
import { Button } from './Button.tsx'

const queue = new ToastQueue<{ text: string; failure: boolean }>({ maxVisibleToasts: 3 })

export function tell(text: string): void {
  queue.add({ text, failure: false }, { timeout: 5000 })
}

export function complain(error: unknown): void {
  queue.add({ text: messageOf(error), failure: true }, { timeout: 15_000 })
}

/** Lets work go on in the background, and says so if it fails. */
export function act(work: Promise<unknown>, done?: string): void {
  noteWork(work)
  work.then(() => done && tell(done), complain)
}

export function copy(text: string): void {
  navigator.clipboard.writeText(text).then(
    () => tell(t('Copied')),
    () => complain(t('Kith may not use the clipboard here. Select the text and copy it yourself.')),
  )
}

export function Toasts(): ReactNode {
  return (
    <ToastRegion queue={queue} className="toasts" aria-label={t('Alerts')}>
      {({ toast }) => (
        <Toast toast={toast} className={toast.content.failure ? 'toast failure' : 'toast'}>
          <ToastContent>
            <Text slot="title">{toast.content.text}</Text>
          </ToastContent>
          <Button slot="close" kind="quiet" className="icon-only" icon={X} aria-label={t('Dismiss')} />
        </Toast>
      )}
    </ToastRegion>
  )
}
