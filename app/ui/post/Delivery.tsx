import { Check, CheckCheck, Clock, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Waiting } from '../../../core/spaces/views.ts'
import { t } from '../lib/i18n.ts'

const STATES = {
  unsent: {
    icon: Clock,
    label: t('Waiting'),
    detail: t('Only on this device so far. It goes out by itself.'),
  },
  files: {
    icon: Clock,
    label: t('Files waiting'),
    detail: t('The text is out. Its files are only on this device until another has room for them.'),
  },
  elsewhere: {
    icon: Clock,
    label: t('Files waiting'),
    detail: t('Its files came from another device of yours, and may still be only there.'),
  },
  stored: {
    icon: Check,
    label: t('Stored'),
    detail: t('Kept, encrypted, on other devices, so it can be read while you are away.'),
  },
  missed: {
    icon: X,
    label: t('Not sent'),
    detail: t('You had been removed from the chat, so nobody else sees this.'),
  },
  delivered: { icon: CheckCheck, label: t('Delivered'), detail: t('It has reached their device.') },
}

interface Props {
  state: 'waiting' | 'stored' | 'delivered' | 'missed'
  waiting?: Waiting | undefined
  /** How much of its files is out. */
  percent?: number | undefined
}

export function Delivery({ state, waiting = 'unsent', percent }: Props): ReactNode {
  const { icon: Icon, label, detail } = STATES[state === 'waiting' ? waiting : state]
  return (
    <span className={`delivery ${state}`} title={detail}>
      <Icon />
      {percent ? t('Files waiting, {percent}% out', { percent }) : label}
    </span>
  )
}
