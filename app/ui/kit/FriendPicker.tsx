import { useState, type ReactNode } from 'react'
import { fold, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { SearchBox, Tick } from './fields.tsx'

const SEARCH_FROM = 9

interface Props {
  chosen: string[]
  onChange: (chosen: string[]) => void
  /** Ids that are not offered. */
  except?: string[]
}

/** A list of friends to tick. */
export function FriendPicker({ chosen, onChange, except = [] }: Props): ReactNode {
  const [filter, setFilter] = useState('')
  const friends = (useKith('friends.list', {}).data ?? []).filter(({ id }) => !except.includes(id))
  const shown = friends.filter(({ name }) => fold(name).includes(fold(filter.trim())))
  return (
    <div className="stack" role="group" aria-label={t('Friends')}>
      {friends.length >= SEARCH_FROM && (
        <SearchBox label={t('Find by name')} value={filter} onChange={setFilter} />
      )}
      {shown.length === 0 && <p className="hint">{t('Nobody to choose')}</p>}
      <div className="friend-picker">
        {shown.map(({ id, name }) => (
          <Tick
            key={id}
            label={name}
            isSelected={chosen.includes(id)}
            onChange={(on) => onChange(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
          />
        ))}
      </div>
    </div>
  )
}
