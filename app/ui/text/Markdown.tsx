import { Children, createContext, createElement, use, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import { InviteLink, Linked, OutsideLink } from './links.tsx'
import { outsideUrl, type Mentions } from './pieces.ts'

/** Whatever would load something, hide text or shout is not parsed at all, and so stays as it was typed. */
const UNPARSED = [
  'htmlFlow',
  'htmlText',
  'labelStartImage',
  'definition',
  'characterReference',
  'headingAtx',
  'setextUnderline',
  'codeIndented',
  'thematicBreak',
]

function light(this: { data(): object }): void {
  Object.assign(this.data(), { micromarkExtensions: [{ disable: { null: UNPARSED } }] })
}

/** Null inside a link, where there can be no other. */
const Linkable = createContext<Mentions | null>(null)

function Inline({ children }: { children: ReactNode }): ReactNode {
  const mentions = use(Linkable)
  return Children.map(children, (child) =>
    mentions && typeof child === 'string' ? <Linked text={child} mentions={mentions} /> : child,
  )
}

const linked =
  (tag: string, dir?: 'auto') =>
  ({ children }: { children?: ReactNode }): ReactNode =>
    createElement(tag, { dir }, <Inline>{children}</Inline>)

const COMPONENTS: Components = {
  p: linked('p', 'auto'),
  li: linked('li'),
  em: linked('em'),
  strong: linked('strong'),
  // Line ends are kept as they are, so a break would double them.
  br: () => null,
  ul: ({ children }) => <ul dir="auto">{children}</ul>,
  ol: ({ children, start }) => (
    <ol dir="auto" start={start}>
      {children}
    </ol>
  ),
  a: ({ href = '', children }) => (
    <Linkable value={null}>
      {/^kith:\/\/(invite|group)\//.test(href) ? (
        <InviteLink link={href} />
      ) : outsideUrl(href) ? (
        <OutsideLink href={href} worded={children !== href}>
          {children}
        </OutsideLink>
      ) : (
        <>
          [{children}]({href})
        </>
      )}
    </Linkable>
  ),
}

export default function Markdown({ text, mentions }: { text: string; mentions: Mentions }): ReactNode {
  return (
    <Linkable value={mentions}>
      <ReactMarkdown remarkPlugins={[light]} components={COMPONENTS} urlTransform={(url) => url}>
        {text}
      </ReactMarkdown>
    </Linkable>
  )
}
