import './account.css'
import type { ReactNode } from 'react'

/** What one who has moved reads out, and a friend compares. It must not look like the recovery phrase. */
export function Words({ words }: { words: string }): ReactNode {
  return (
    <p className="spoken-words" lang="en" dir="ltr">
      {words}
    </p>
  )
}
