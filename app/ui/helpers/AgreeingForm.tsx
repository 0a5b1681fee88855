import { useState, type ComponentProps, type ReactNode } from 'react'
import { DialogForm } from '../kit/dialogs.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { codeOf, messageOf } from '../lib/node.ts'

interface Props extends Omit<ComponentProps<typeof DialogForm>, 'submit' | 'onDone'> {
  /** Closes the dialog itself. It fails with `needs-agreement` when only people in the audience can help. */
  submit: (agreed: boolean) => Promise<unknown>
  /** A question was about one audience, and does not stand for another. */
  audience?: string | undefined
}

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'center' })

/** A form whose work may need the person's yes first. The question shows in place, and the same button gives the yes. */
export function AgreeingForm({ submit, audience, action, children, ...rest }: Props): ReactNode {
  const [asked, setAsked] = useState<{ audience: string | undefined; sentence: string }>()
  const question = asked?.audience === audience ? asked?.sentence : undefined
  const attempt = (): Promise<unknown> =>
    submit(question !== undefined).catch((error: unknown) => {
      if (codeOf(error) !== 'needs-agreement') throw error
      setAsked({ audience, sentence: messageOf(error) })
    })
  return (
    <DialogForm
      {...rest}
      action={question ? t('Agree and go on') : action}
      submit={attempt}
      onDone={undefined}
    >
      {children}
      {question && (
        <div role="alert" ref={reveal}>
          <Note caution>{question}</Note>
        </div>
      )}
    </DialogForm>
  )
}
