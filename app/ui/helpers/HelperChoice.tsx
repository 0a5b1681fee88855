import './helpers.css'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Field } from '../kit/fields.tsx'
import { Chooser } from '../kit/menus.tsx'
import { t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { helperName } from './names.ts'

const LABELS = {
  index: t('Index server'),
  router: t('Query router'),
  box: t('Device that keeps the encrypted table'),
  proxy: t('Proxy'),
  counter: t('Counter'),
}

interface Props {
  role: keyof typeof LABELS
  label?: string
  /** What an empty field means. */
  placeholder?: string
  value: string
  onChange: (address: string) => void
}

export function HelperChoice({
  role,
  label = LABELS[role],
  placeholder = t('Kith chooses'),
  value,
  onChange,
}: Props): ReactNode {
  const known = (useKith('helpers.list', {}, { fresh: true }).data ?? []).filter(({ roles }) =>
    roles.includes(role),
  )
  const options = known.map((helper) => ({
    key: helper.address,
    name: helperName(helper),
    run: () => onChange(helper.address),
  }))
  return (
    <div className="helper-choice">
      <Field label={label} placeholder={placeholder} value={value} onChange={onChange} />
      <Chooser options={options}>
        <Button aria-label={t('Choose: {label}', { label })}>{t('Choose')}</Button>
      </Chooser>
    </div>
  )
}
