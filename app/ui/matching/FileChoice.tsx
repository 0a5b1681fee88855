import { FileUp } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import type { PreviewView } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { Chooser } from '../kit/menus.tsx'
import { Note, Problem } from '../kit/states.tsx'
import { formatBytes, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'

const ENCODINGS =
  'utf-8 windows-1252 windows-1250 windows-1251 windows-1253 windows-1254 windows-1255 windows-1256 macintosh shift_jis gb18030 big5 euc-kr'.split(
    ' ',
  )

export interface Chosen extends PreviewView {
  name: string
  file: Uint8Array
}

/** Picks a file. Where its encoding is a guess, it shows how the file reads and offers others. */
export function FileChoice({
  value,
  onChange,
}: {
  value: Chosen | undefined
  onChange: (value: Chosen | undefined) => void
}): ReactNode {
  const [error, setError] = useState<unknown>()
  async function read(name: string, file: Uint8Array, encoding?: string): Promise<void> {
    const preview = await call('match.preview', { file, encoding })
    setError(undefined)
    onChange({ ...preview, sure: preview.sure && encoding === undefined, name, file })
  }
  async function open(picked: File): Promise<void> {
    onChange(undefined)
    const most = (await call('limits', {})).directoryFileBytes
    if (picked.size > most)
      throw new Error(t('The file is over {size}. Choose a smaller one.', { size: formatBytes(most) }))
    await read(picked.name, new Uint8Array(await picked.arrayBuffer()))
  }
  return (
    <div className="stack">
      <div className="row">
        <FileTrigger onSelect={(files) => files?.[0] && void open(files[0]).catch(setError)}>
          <Button icon={FileUp}>{t('Choose a file')}</Button>
        </FileTrigger>
        <bdi className="muted">{value?.name}</bdi>
      </div>
      {error !== undefined && <Problem error={error} />}
      {value && !value.sure && (
        <>
          <Note caution>
            {t(
              'The file does not say how its letters are stored. If these look wrong, try another encoding.',
            )}
          </Note>
          <pre className="match-sample">{value.sample.join('\n')}</pre>
          <Chooser
            options={ENCODINGS.map((name) => ({
              key: name,
              name,
              look: name,
              run: () => void read(value.name, value.file, name).catch(setError),
            }))}
          >
            <Button>{t('Encoding: {name}', { name: value.encoding })}</Button>
          </Chooser>
        </>
      )}
    </div>
  )
}
