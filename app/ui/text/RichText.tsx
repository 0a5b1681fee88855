import './text.css'
import { lazy, memo, Suspense, useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { t } from '../lib/i18n.ts'
import { Linked } from './links.tsx'
import type { Mentions } from './pieces.ts'

const Markdown = lazy(() => import('./Markdown.tsx'))

const MARKS = /[*_`[>]|(?:^|\s)(?:[-+]|\d+[.)])(?=\s)/g
/** Parsing can take quadratic time in the number of marks, so a text with more of them is shown as typed. */
const MOST_MARKS = 600
const FOLD = { characters: 900, lines: 14 }
const NOBODY: Mentions = []

interface Props {
  text: string
  mentions?: Mentions
  /** A long text shows only its start, until asked. */
  folded?: boolean
}

export const RichText = memo(function RichText({ text, mentions = NOBODY, folded }: Props): ReactNode {
  const [unfolded, setUnfolded] = useState(false)
  if (text.trim() === '') return null
  const lines = text.split('\n', FOLD.lines + 1)
  const cut = folded && !unfolded && (text.length > FOLD.characters * 1.3 || lines.length > FOLD.lines)
  const shown = cut
    ? `${lines
        .slice(0, FOLD.lines - 4)
        .join('\n')
        .slice(0, FOLD.characters)
        .toWellFormed()
        .trimEnd()} …`
    : text
  const marks = shown.match(MARKS)?.length ?? 0
  const plain = shown.split(/\n{2,}/).map((paragraph, at) => (
    <p key={at} dir="auto">
      <Linked text={paragraph} mentions={mentions} />
    </p>
  ))
  return (
    <div className="text">
      {marks === 0 || marks > MOST_MARKS ? (
        plain
      ) : (
        <Suspense fallback={plain}>
          <Markdown text={shown} mentions={mentions} />
        </Suspense>
      )}
      {cut && (
        <Button className="small" onPress={() => setUnfolded(true)}>
          {t('Read the rest')}
        </Button>
      )}
    </div>
  )
})
