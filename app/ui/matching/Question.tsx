import type { ReactNode } from 'react'
import type { Asked } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { Field } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { Paged } from './Lines.tsx'

/** What is being typed. Both ways of asking are kept, so that switching loses nothing. */
export interface Draft {
  values: Map<string, string>
  query: string
  isQuery: boolean
}

export const draftOf = ({ query, fields = [] }: Asked = {}): Draft => ({
  values: new Map(fields.map(({ column, value }) => [column, value])),
  query: query ?? '',
  isQuery: query !== undefined,
})

/** `undefined` while there is nothing to ask. */
export function askedOf({ values, query, isQuery }: Draft, columns: string[]): Asked | undefined {
  if (isQuery) return query.trim() ? { query } : undefined
  const fields = columns
    .map((column) => ({ column, value: values.get(column) ?? '' }))
    .filter(({ value }) => value.trim())
  return fields.length > 0 ? { fields } : undefined
}

interface Props {
  columns: string[]
  draft: Draft
  onChange: (draft: Draft) => void
}

/** A field for each column, or else one for the query language. */
export function Question({ columns, draft, onChange }: Props): ReactNode {
  const { values, query, isQuery } = draft
  return (
    <>
      {isQuery ? (
        <Field
          label={t('Query')}
          hint={t('A column, "=" and the whole value. Join several with OR or AND.')}
          placeholder={`${columns[0]}=…`}
          value={query}
          onChange={(text) => onChange({ ...draft, query: text })}
        />
      ) : (
        <Paged all={columns}>
          {(shown) => (
            <div className="match-fields">
              {shown.map((column) => (
                <Field
                  key={column}
                  label={column}
                  value={values.get(column) ?? ''}
                  onChange={(value) => onChange({ ...draft, values: new Map(values).set(column, value) })}
                />
              ))}
            </div>
          )}
        </Paged>
      )}
      <div className="row">
        {!isQuery && <span className="hint">{t('Fill in one or more, each in full.')}</span>}
        <Button kind="quiet" className="small" onPress={() => onChange({ ...draft, isQuery: !isQuery })}>
          {isQuery ? t('Use the form') : t('Write a query')}
        </Button>
      </div>
    </>
  )
}
