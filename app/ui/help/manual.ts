/** The project's docs, built into the window so that they need no connection. */
const PAGES = import.meta.glob<string>('../../../docs/*.md', { query: '?raw', import: 'default' })
const PICTURES = import.meta.glob<string>('../../../docs/**/*.{png,svg}', {
  query: '?url',
  import: 'default',
  eager: true,
})
const DOCS = '../../../docs/'

export function hasPage(name: string): boolean {
  return `${DOCS}${name}.md` in PAGES
}

/** The page's Markdown, or `null` if there is no such page. */
export async function readPage(name: string): Promise<string | null> {
  return (await PAGES[`${DOCS}${name}.md`]?.()) ?? null
}

export function pictureUrl(path: string): string | undefined {
  return PICTURES[DOCS + path]
}
