import type { ReactNode } from 'react'
import type { StorageView } from '../../../core/features/keeping/views.ts'
import { Segments } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { formatBytes, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'

const BUDGETS = [0.5, 2, 10, 50, 200].map((gigabytes) => gigabytes * 1e9)

/** What this device keeps for other people, and how much disk that may take. */
export function Giving({ bytes, room, held }: StorageView): ReactNode {
  const used = bytes.held + bytes.cached
  const fits = (budget: number): boolean => room.freeDisk === null || budget <= room.freeDisk + used
  const options = [...new Set([...BUDGETS.filter(fits), room.budget])]
    .sort((a, b) => a - b)
    .map((budget) => ({ value: String(budget), label: formatBytes(budget) }))
  const setBudget = (budget: string): void =>
    act(call('network.setBudget', { bytes: Number(budget) }).then(() => refresh('storage.get')))
  return (
    <Section
      title={t('Room for others')}
      lead={t(
        'This device keeps {held} for others, which it cannot read, and {cached} of photos and files that you have opened.',
        {
          held: formatBytes(bytes.held),
          cached: formatBytes(bytes.cached),
        },
      )}
    >
      <label className="progress hint">
        <progress value={Math.min(used, room.budget)} max={room.budget} />
        {t('{used} of {budget} used.', { used: formatBytes(used), budget: formatBytes(room.budget) })}{' '}
        {room.freeDisk !== null && t('The disk has {free} free.', { free: formatBytes(room.freeDisk) })}
      </label>
      {held.excess > 0 ? (
        <Note caution>
          {t(
            'This device promised to keep {size} more than it now has room for. That is freed as soon as another device takes it over.',
            {
              size: formatBytes(held.excess),
            },
          )}
        </Note>
      ) : (
        held.full && (
          <Note caution>
            {t(
              'This device is turning away other people’s new photos and files. Give more room if you can spare it.',
            )}
          </Note>
        )
      )}
      <Segments label={t('At most')} options={options} value={String(room.budget)} onChange={setBudget} />
    </Section>
  )
}
