import { useQuery } from '@tanstack/react-query'
import { ArrowLeft, BookX } from 'lucide-react'
import Markdown from 'markdown-to-jsx/react'
import { createContext, use, useEffect, useRef, type ComponentProps, type ReactNode } from 'react'
import { IconButton } from '../kit/Button.tsx'
import { Page } from '../kit/Page.tsx'
import { Await, Empty } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { go, href } from '../lib/router.ts'
import { OutsideLink } from '../text/links.tsx'
import { hasPage, pictureUrl, readPage } from './manual.ts'

const TITLE = /^# (.*)\n/
const PageName = createContext('')

/** The docs link to headings by the names that GitHub gives them. */
const slugify = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-')

/** A link to a source file leads nowhere in the app, so only its words are shown. */
function Link({ href: to = '', children }: ComponentProps<'a'>): ReactNode {
  const here = use(PageName)
  if (to.startsWith('https:')) return <OutsideLink href={to}>{children}</OutsideLink>
  const place = to.startsWith('#') ? here + to : to.replace(/\.md(?=#|$)/, '')
  return hasPage(place.replace(/#.*/, '')) ? <a href={href('help', place)}>{children}</a> : children
}

function Picture({ src = '', alt }: ComponentProps<'img'>): ReactNode {
  return <img src={pictureUrl(src)} alt={alt} />
}

/** A wide table scrolls by itself, which the keyboard can do only if it takes the focus. */
function Table({ children }: ComponentProps<'table'>): ReactNode {
  return <table tabIndex={0}>{children}</table>
}

const OPTIONS = {
  slugify,
  wrapper: null,
  disableParsingRawHTML: true,
  overrides: { a: Link, img: Picture, table: Table },
}

function Text({ markdown, heading }: { markdown: string; heading: string }): ReactNode {
  const article = useRef<HTMLElement>(null)
  useEffect(() => {
    const pictures = [...(article.current?.querySelectorAll('img') ?? [])]
    // A picture that arrives later would push the heading out of sight.
    void Promise.allSettled(pictures.map((picture) => picture.decode())).then(() => {
      const target = heading && article.current?.querySelector<HTMLElement>(`#${CSS.escape(heading)}`)
      if (!target) return
      target.tabIndex = -1
      target.focus({ preventScroll: true })
      target.scrollIntoView()
    })
  }, [markdown, heading])
  return (
    <article ref={article} className="card manual" lang="en" dir="ltr">
      <Markdown options={OPTIONS}>{markdown.replace(TITLE, '')}</Markdown>
    </article>
  )
}

/** `place` is a page's name, and perhaps `#` and one of its headings. */
export function ManualPage({ place }: { place: string }): ReactNode {
  const [name = '', heading = ''] = place.split('#')
  const page = useQuery({ queryKey: ['shell', 'manual', name], queryFn: () => readPage(name) })
  return (
    <Page
      title={TITLE.exec(page.data ?? '')?.[1]?.replaceAll('`', '') ?? t('Help')}
      before={<IconButton label={t('All of Help')} icon={ArrowLeft} onPress={() => go('help')} />}
    >
      <Await query={page}>
        {(markdown) =>
          markdown === null ? (
            <Empty icon={BookX} title={t('The manual has no such page')} />
          ) : (
            <PageName value={name}>
              <Text markdown={markdown} heading={heading} />
            </PageName>
          )
        }
      </Await>
    </Page>
  )
}
