import { FileUp } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import type { PreviewView } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { EncodingChoice } from '../kit/EncodingChoice.tsx'
import { Note, Problem } from '../kit/states.tsx'
import { formatBytes, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'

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
  const [picked, setPicked] = useState<File>()
  async function open(source: File, encoding?: string): Promise<void> {
    if (encoding === undefined) onChange(undefined)
    const most = (await call('limits', {})).directoryFileBytes
    if (source.size > most)
      throw new Error(t('The file is over {size}. Choose a smaller one.', { size: formatBytes(most) }))
    const file = new Uint8Array(await source.arrayBuffer())
    const preview = await call('match.preview', { file, encoding }).finally(() => setPicked(source))
    setError(undefined)
    onChange({ ...preview, sure: preview.sure && encoding === undefined, name: source.name, file })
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
        </>
      )}
      {picked && !value?.sure && (
        <EncodingChoice
          value={value?.encoding}
          onChange={(encoding) => void open(picked, encoding).catch(setError)}
        />
      )}
    </div>
  )
}
