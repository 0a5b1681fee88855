import { useInfiniteQuery } from '@tanstack/react-query'
import { Images } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Page } from '../kit/Page.tsx'
import { Empty, Problem } from '../kit/states.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import type { AlbumSummary, PictureView } from '../lib/types.ts'
import { Grid, Tile } from './Grid.tsx'

const monthOf = ({ time }: PictureView): string => intl.formatDate(time, { year: 'numeric', month: 'long' })

const about = ({ author, time }: PictureView): ReactNode => (
  <span className="hint">
    <bdi>{author.name}</bdi> · {intl.formatDate(time, { dateStyle: 'medium' })}
  </span>
)

function Albums({ albums }: { albums: AlbumSummary[] }): ReactNode {
  if (albums.length === 0) return null
  return (
    <section className="stack" aria-label={t('Albums')}>
      <h2>{t('Albums')}</h2>
      <div className="photo-grid">
        {albums.map(({ id, name, cover, count }) => (
          <a key={id} className="album-cover" href={href('album', id)}>
            {cover ? (
              <Tile picture={cover} />
            ) : (
              <span className="tile">
                <Images />
              </span>
            )}
            <bdi className="clip">{name}</bdi>
            <span className="hint">{t('{count, plural, one {# photo} other {# photos}}', { count })}</span>
          </a>
        ))}
      </div>
    </section>
  )
}

export default function PhotosScreen(): ReactNode {
  const [by, setBy] = useState('')
  const senders = useKith('pictures.senders', {}).data ?? []
  const albums = (useKith('albums.list', {}).data ?? []).filter(({ owner }) => by === '' || owner.id === by)
  const pages = useInfiniteQuery({
    queryKey: ['pictures.list', by],
    queryFn: ({ pageParam }) => call('pictures.list', { by: by || undefined, after: pageParam || undefined }),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
  })
  const pictures = pages.data?.pages.flatMap((page) => page.pictures) ?? []
  const people = (
    <select
      className="input"
      aria-label={t('Whose photos')}
      value={by}
      onChange={({ target }) => setBy(target.value)}
    >
      <option value="">{t('Everyone')}</option>
      {senders.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  )
  return (
    <Page look="wide" title={t('Photos')} actions={senders.length > 1 && people}>
      <Albums albums={albums} />
      {[...Map.groupBy(pictures, monthOf)].map(([month, some]) => (
        <section key={month} className="stack" aria-label={month}>
          <h2>{month}</h2>
          <Grid pictures={some} all={pictures} extra={about} />
        </section>
      ))}
      {pages.error && <Problem error={pages.error} retry={pages.refetch} />}
      {pages.hasNextPage && (
        <Button isPending={pages.isFetchingNextPage} onPress={() => void pages.fetchNextPage()}>
          {t('Show earlier photos')}
        </Button>
      )}
      {pages.isSuccess && !pages.hasNextPage && pictures.length + albums.length === 0 && (
        <Empty
          icon={Images}
          title={t('No photos yet')}
          detail={t('The photos and videos in your posts, groups and messages gather here.')}
        />
      )}
    </Page>
  )
}
