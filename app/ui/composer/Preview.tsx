import { useDeferredValue, type ReactNode } from 'react'
import { t } from '../lib/i18n.ts'
import { isFormatted } from '../../../core/base/marks.ts'
import { RichText } from '../text/RichText.tsx'

/** Appears as soon as readers would see something other than what was typed. */
export function Preview({ text }: { text: string }): ReactNode {
  const settled = useDeferredValue(text)
  if (!isFormatted(settled)) return null
  return (
    <figure className="draft-preview" tabIndex={0}>
      <figcaption className="hint">{t('Readers will see')}</figcaption>
      <div inert>
        <RichText text={settled} />
      </div>
    </figure>
  )
}
