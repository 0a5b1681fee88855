import type { ReactNode } from 'react'
import { t } from '../lib/i18n.ts'
import { Button } from './Button.tsx'
import { Chooser } from './menus.tsx'

const ENCODINGS =
  'utf-8 utf-16 windows-1252 windows-1250 windows-1251 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 macintosh shift_jis gb18030 big5 euc-kr'.split(
    ' ',
  )

/** Overrules the encoding that Kith detects in a file. */
export function EncodingChoice({
  value,
  onChange,
}: {
  value: string | undefined
  onChange: (encoding: string) => void
}): ReactNode {
  return (
    <div className="row">
      <Chooser options={ENCODINGS.map((name) => ({ key: name, name, run: () => onChange(name) }))}>
        <Button className="small">{t('Encoding: {name}', { name: value ?? t('automatic') })}</Button>
      </Chooser>
    </div>
  )
}
