import './text.css'
import { createElement, memo, useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { t } from '../lib/i18n.ts'
import { toBlocks, toSpans, type Block, type Span } from '../../../core/base/marks.ts'
import { Linked } from './links.tsx'
import { toPieces, type Mentions } from '../../../core/base/pieces.ts'

const FOLD = { characters: 900, lines: 14 }
const NOBODY: Mentions = []

function draw(spans: Span[]): ReactNode {
  return spans.map((span, key) =>
    'tag' in span ? createElement(span.tag, { key }, draw(span.inner)) : <Linked key={key} {...span} />,
  )
}

function Formatted({ block, mentions }: { block: Block; mentions: Mentions }): ReactNode {
  if (block.type === 'list') {
    const items = block.items.map(({ marker, text }, at) => (
      <li key={at}>
        <span aria-hidden={!block.isNumbered}>{marker}</span> <span>{draw(toSpans(text, mentions))}</span>
      </li>
    ))
    return createElement(block.isNumbered ? 'ol' : 'ul', { dir: 'auto' }, items)
  }
  if (block.type === 'code')
    return (
      <pre>
        <code>{block.text}</code>
      </pre>
    )
  const paragraph = <p dir="auto">{draw(toSpans(block.text, mentions))}</p>
  return block.type === 'quote' ? <blockquote>{paragraph}</blockquote> : paragraph
}

/** It ends between words where it can, because half of a link or a number would mislead. */
function startOf(text: string, lines: string[]): string {
  const first = lines.slice(0, FOLD.lines - 4).join('\n')
  if (first.length <= FOLD.characters) return first.trimEnd()
  const start = first.slice(0, FOLD.characters).toWellFormed()
  return (/^.*(?=\s)/s.exec(start)?.[0] ?? (text.startsWith('http') ? '' : start)).trimEnd()
}

interface Props {
  text: string
  mentions?: Mentions
  /** A long text shows only its start, until asked. */
  folded?: boolean
  /** It was written elsewhere, where no character was a mark. */
  verbatim?: boolean | undefined
}

export const RichText = memo(function RichText({
  text,
  mentions = NOBODY,
  folded,
  verbatim,
}: Props): ReactNode {
  const [unfolded, setUnfolded] = useState(false)
  if (text.trim() === '') return null
  const lines = text.split('\n', FOLD.lines + 1)
  const cut = folded && !unfolded && (text.length > FOLD.characters * 1.3 || lines.length > FOLD.lines)
  const shown = cut ? `${startOf(text, lines)} …` : text
  return (
    <div className="text">
      {verbatim ? (
        <p dir="auto">{draw(toPieces(shown, mentions))}</p>
      ) : (
        toBlocks(shown).map((block, at) => <Formatted key={at} block={block} mentions={mentions} />)
      )}
      {cut && (
        <Button className="small" onPress={() => setUnfolded(true)}>
          {t('Read the rest')}
        </Button>
      )}
    </div>
  )
})
