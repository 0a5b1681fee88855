import { useState, type ReactNode } from 'react'
import { Field } from '../kit/fields.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { Accept } from './Accept.tsx'
import { Join } from './Join.tsx'

/** One box for an invite from a person and a link to a group, because nobody can tell the two apart by eye. */
export default function AnyLink({ initial }: { initial: string }): ReactNode {
  const [link, setLink] = useState(initial)
  return (
    <>
      <Field
        label={t('Paste the invite or link')}
        placeholder={isolate('kith://…')}
        rows={3}
        spellCheck="false"
        value={link}
        onChange={setLink}
        autoFocus
      />
      {/kith\W*group/i.test(link) ? <Join link={link} /> : <Accept invite={link} />}
    </>
  )
}
