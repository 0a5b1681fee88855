import './audience.css'
import { UsersRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../lib/i18n.ts'
import { tint } from '../lib/tint.ts'

/** The node gives this in place of a name that it no longer has. */
const NAMELESS = 'A group that you left'

export function GroupChip({ group }: { group: { id: string; name: string } }): ReactNode {
  return (
    <span className="chip tint" style={tint(group.id)}>
      <UsersRound />
      <bdi className="name">{group.name === NAMELESS ? t('A group that you left') : group.name}</bdi>
    </span>
  )
}
