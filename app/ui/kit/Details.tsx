import type { ReactNode } from 'react'

/** What few people need, one click away. */
export function Details({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  return (
    <details className="details">
      <summary>{summary}</summary>
      <div className="stack">{children}</div>
    </details>
  )
}
