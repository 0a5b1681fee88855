/** What someone wrote, as HTML with the marks and links that the window shows. All else is escaped. */
import { escapeUTF8 as escape } from 'entities'
import { toBlocks, toSpans, type Block, type Span } from '../../base/marks.ts'
import { outsideUrl, toPieces } from '../../base/pieces.ts'

function spanHtml(span: Span): string {
  if ('tag' in span) return `<${span.tag}>${span.inner.map(spanHtml).join('')}</${span.tag}>`
  const url = outsideUrl(span.href ?? '')
  if (url) return `<a rel="noreferrer" href="${escape(url.href)}">${escape(span.text)}</a>`
  // A browser cannot follow an invite, so one that hides behind words is spelled out.
  return escape(span.worded ? `${span.text} (${span.href})` : span.text)
}

const line = (text: string): string => toSpans(text, []).map(spanHtml).join('')

function blockHtml(block: Block): string {
  if (block.type === 'list') {
    const items = block.items.map(({ marker, text }) => `<li>${escape(marker)} ${line(text)}</li>`)
    return `<ul dir="auto">${items.join('')}</ul>`
  }
  if (block.type === 'code') return `<pre><code>${escape(block.text)}</code></pre>`
  const paragraph = `<p dir="auto">${line(block.text)}</p>`
  return block.type === 'quote' ? `<blockquote class="quote">${paragraph}</blockquote>` : paragraph
}

export const marked = (text: string): string => toBlocks(text).map(blockHtml).join('')

/** For text that was written elsewhere, where no character was a mark. */
export const unmarked = (text: string): string =>
  `<p dir="auto">${toPieces(text, []).map(spanHtml).join('')}</p>`
