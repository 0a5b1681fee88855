import './archives.css'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Field } from '../kit/fields.tsx'
import { Chooser } from '../kit/menus.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { HelperView } from '../../../core/features/helpers/views.ts'

export function helperName({ address, operator }: HelperView): string {
  const short = address.slice(-6)
  return operator
    ? t('{name}’s device …{short}', { name: isolate(operator.name), short })
    : t('Someone’s device …{short}', { short })
}

interface Props {
  role: 'index' | 'router' | 'box' | 'proxy' | 'counter'
  label?: string
  /** What an empty field means. */
  placeholder: string
  value: string
  onChange: (address: string) => void
}

export function HelperChoice({ role, label: given, placeholder, value, onChange }: Props): ReactNode {
  const known = (useKith('helpers.list', {}, { fresh: true }).data ?? []).filter(({ roles }) =>
    roles.includes(role),
  )
  const label = given ?? (role === 'index' ? t('Index server') : t('Query router'))
  const options = known.map((helper) => ({
    key: helper.address,
    name: helperName(helper),
    look: helperName(helper),
    run: () => onChange(helper.address),
  }))
  return (
    <div className="archive-helper">
      <Field label={label} placeholder={placeholder} value={value} onChange={onChange} />
      <Chooser options={options}>
        <Button aria-label={t('Choose: {label}', { label })}>{t('Choose')}</Button>
      </Chooser>
    </div>
  )
}
