import '../welcome/welcome.css'
import type { ReactNode } from 'react'
import { t } from '../lib/i18n.ts'

/** What one who has moved reads out, and a friend compares. */
export function Words({ words }: { words: string }): ReactNode {
  return (
    <ol className="phrase" aria-label={t('Words to compare')} lang="en" dir="ltr">
      {words.split(' ').map((word, at) => (
        <li key={at}>{word}</li>
      ))}
    </ol>
  )
}
