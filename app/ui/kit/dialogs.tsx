/** Dialogs belong to the window, not to what opened them, so one outlives a post that scrolls away. */
import { X } from 'lucide-react'
import { Suspense, useEffect, useState, type ComponentProps, type ReactNode } from 'react'
import { Dialog, Heading, Modal, ModalOverlay } from 'react-aria-components'
import { t } from '../lib/i18n.ts'
import { Store, useStore } from '../lib/store.ts'
import { Button } from './Button.tsx'
import { Field, Form } from './fields.tsx'
import { Boundary, Loading } from './states.tsx'
import { act } from './toasts.tsx'

const open = new Store<{ key: number; title: string; body: ReactNode; look?: string } | null>(null)
let opened = 0
let opener: Element | null = null

export function showDialog(title: string, body: ReactNode, look?: 'wide' | 'viewer'): void {
  // A menu's item is gone by the time the dialog closes, so the menu's button stands in for it.
  if (!open.get())
    opener = document.querySelector('[aria-haspopup][aria-expanded=true]') ?? document.activeElement
  open.set({ key: opened++, title, body, look })
}

export function closeDialog(): void {
  open.set(null)
}

window.addEventListener('hashchange', closeDialog)

export function Dialogs(): ReactNode {
  const dialog = useStore(open)
  useEffect(() => {
    if (!dialog && opener instanceof HTMLElement && document.activeElement === document.body)
      opener.focus({ preventScroll: true })
  }, [dialog])
  if (!dialog) return null
  return (
    <ModalOverlay key={dialog.key} className="overlay" isOpen onOpenChange={closeDialog}>
      <Modal className={`modal ${dialog.look ?? ''}`}>
        <Dialog className="dialog">
          <Heading slot="title">{dialog.title}</Heading>
          <Boundary>
            <Suspense fallback={<Loading />}>{dialog.body}</Suspense>
          </Boundary>
          <Button
            kind="quiet"
            className="icon-only dialog-close"
            icon={X}
            aria-label={t('Close')}
            onPress={closeDialog}
          />
        </Dialog>
      </Modal>
    </ModalOverlay>
  )
}

export function DialogForm(props: ComponentProps<typeof Form>): ReactNode {
  return (
    <Form onDone={closeDialog} others={<Button onPress={closeDialog}>{t('Cancel')}</Button>} {...props} />
  )
}

/** Asks before something that cannot be undone. The work goes on after the dialog has closed. */
export function confirm(title: string, detail: string, action: string, work: () => Promise<unknown>): void {
  showDialog(
    title,
    <DialogForm danger action={action} submit={() => Promise.resolve(act(work()))}>
      <p className="muted">{detail}</p>
    </DialogForm>,
  )
}

interface Question {
  label: string
  action: string
  hint?: string
  initial?: string
  /** An empty answer means something, such as taking a nickname away. */
  mayBeEmpty?: boolean
  submit: (text: string) => Promise<unknown>
}

function Ask({ label, action, hint, initial = '', mayBeEmpty = false, submit }: Question): ReactNode {
  const [text, setText] = useState(initial)
  return (
    <DialogForm action={action} ready={mayBeEmpty || text.trim() !== ''} submit={() => submit(text)}>
      <Field label={label} hint={hint} value={text} onChange={setText} autoFocus />
    </DialogForm>
  )
}

/** Asks for one line of text. */
export function ask(title: string, question: Question): void {
  showDialog(title, <Ask {...question} />)
}
