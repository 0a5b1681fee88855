import './matching.css'
import { useState, type ReactNode } from 'react'
import type { Skipped } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { Note } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { messageOf } from '../lib/node.ts'

const PAGE = 50

/** A long list, a page at a time. */
export function Paged<T>({ all, children }: { all: T[]; children: (shown: T[]) => ReactNode }): ReactNode {
  const [count, setCount] = useState(PAGE)
  return (
    <>
      {children(all.slice(0, count))}
      {all.length > count && (
        <Button className="small" onPress={() => setCount(count * 4)}>
          {t('Show more of {count, number}', { count: all.length })}
        </Button>
      )}
    </>
  )
}

export function Lines({
  lines,
  none,
}: {
  lines: [name: string, detail: string][]
  none?: string
}): ReactNode {
  if (lines.length === 0) return none && <p className="muted">{none}</p>
  return (
    <Paged all={lines}>
      {(shown) => (
        <ul className="match-lines">
          {shown.map(([name, detail], at) => (
            <li key={at}>
              <bdi className="name">{name}</bdi> <bdi className="muted">{detail}</bdi>
            </li>
          ))}
        </ul>
      )}
    </Paged>
  )
}

/** Ends a dialog that read a file, by saying what was left out or guessed. */
export function reportReading(
  done: string,
  { skipped, warnings }: { skipped: Skipped[]; warnings: string[] },
): void {
  if (skipped.length + warnings.length === 0) {
    closeDialog()
    return tell(done)
  }
  showDialog(
    done,
    <div className="stack">
      <Paged all={warnings}>
        {(shown) => shown.map((warning, at) => <Note key={at}>{messageOf(warning)}</Note>)}
      </Paged>
      <Lines lines={skipped.map(({ item, reason }) => [t('Skipped {item}', { item }), reason])} />
      <div className="form-actions">
        <Button kind="primary" onPress={closeDialog}>
          {t('Done')}
        </Button>
      </div>
    </div>,
  )
}
