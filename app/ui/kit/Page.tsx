import { ArrowLeft } from 'lucide-react'
import { createContext, use, useEffect, useState, type ReactNode } from 'react'
import { t } from '../lib/i18n.ts'
import { href } from '../lib/router.ts'

/** False while a screen waits, hidden, behind a post. */
export const Showing = createContext(true)
/** What the shell puts above a page, to lead to the pages around it. */
export const Above = createContext<ReactNode>(null)
/** The element that scrolls the page. */
export const Scroller = createContext<HTMLElement | null>(null)

interface Props {
  title: string
  /** The page has a heading of its own. */
  untitled?: boolean
  lead?: string
  before?: ReactNode
  actions?: ReactNode
  /** Shown beside the page where there is room. */
  aside?: ReactNode
  look?: 'wide' | 'fill'
  children: ReactNode
}

export function Page({ title, untitled, lead, before, actions, aside, look, children }: Props): ReactNode {
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const showing = use(Showing)
  const above = use(Above)

  useEffect(() => {
    if (showing) document.title = t('{title} · Kith', { title })
  }, [showing, title])
  // The keyboard and screen readers follow to the new page, unless it has put the focus somewhere itself.
  useEffect(() => {
    const taken = scroller?.contains(document.activeElement) || document.querySelector('[role=dialog]')
    if (showing && !taken) scroller?.focus({ preventScroll: true })
  }, [showing, scroller])

  return (
    <div className={`page ${look ?? ''}`} ref={setScroller} tabIndex={-1}>
      <div className="page-column">
        {above}
        {!untitled && (
          <header className="page-header">
            {before}
            <h1>{title}</h1>
            {actions && <div className="row">{actions}</div>}
            {lead && <p className="muted">{lead}</p>}
          </header>
        )}
        <Scroller value={scroller}>{children}</Scroller>
      </div>
      {aside && <div className="page-aside">{aside}</div>}
    </div>
  )
}

export function WayBack({ to, label }: { to: string; label: string }): ReactNode {
  return (
    <a className="way-back" href={href(to)}>
      <ArrowLeft />
      {label}
    </a>
  )
}

export function Section({
  title,
  lead,
  children,
}: {
  title: string
  lead?: string
  children: ReactNode
}): ReactNode {
  return (
    <section className="card section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {lead && <p className="hint">{lead}</p>}
      </header>
      {children}
    </section>
  )
}
