import type { ReactNode } from 'react'
import { Tick } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'

interface Props {
  /** Undefined leaves it to the node: yes, except for someone who was removed before. */
  value: boolean | undefined
  onChange: (value: boolean | undefined) => void
  isDisabled?: boolean
}

export function HistoryTick({ value, onChange, isDisabled }: Props): ReactNode {
  return (
    <Tick
      label={t('Let them read my earlier posts to all friends')}
      hint={t('Posts to circles stay closed. Someone you once removed gets only new posts.')}
      isDisabled={isDisabled}
      isSelected={value !== false}
      onChange={(on) => onChange(on ? undefined : false)}
    />
  )
}
