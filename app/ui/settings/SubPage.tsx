import './settings.css'
import { ChevronRight, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { href } from '../lib/router.ts'

interface Props {
  path: string
  icon: LucideIcon
  title: string
  detail: string
}

/** A link to a screen that is `under` Settings. */
export function SubPage({ path, icon: Icon, title, detail }: Props): ReactNode {
  return (
    <a className="list-link" href={href(path)}>
      <Icon />
      <div className="grow">
        <strong>{title}</strong>
        <p className="hint">{detail}</p>
      </div>
      <ChevronRight />
    </a>
  )
}
