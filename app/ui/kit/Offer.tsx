import type { ReactNode } from 'react'

/** Says what something is, beside the buttons that do it. */
export function Offer({
  title,
  detail,
  children,
}: {
  title: string
  detail: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="offer">
      <div className="grow">
        <strong>{title}</strong>
        <p className="hint">{detail}</p>
      </div>
      <div className="row tight">{children}</div>
    </div>
  )
}
