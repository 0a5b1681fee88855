import './audience.css'
import { UsersRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { tint } from '../lib/tint.ts'

export function GroupChip({ group }: { group: { id: string; name: string } }): ReactNode {
  return (
    <span className="chip tint" style={tint(group.id)}>
      <UsersRound />
      <bdi className="name">{group.name}</bdi>
    </span>
  )
}
