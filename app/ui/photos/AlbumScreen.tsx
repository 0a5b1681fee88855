import { Download, MessageCircle, Pencil, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { AttachButtons, PickedFiles, useFileTarget } from '../composer/attachments.tsx'
import { toUploads, useDraft } from '../composer/draft.ts'
import { Button, IconButton, LinkButton } from '../kit/Button.tsx'
import { ask, confirm } from '../kit/dialogs.tsx'
import { warnOfOutdated } from '../kit/outdated.ts'
import { Page } from '../kit/Page.tsx'
import { Progress } from '../kit/Progress.tsx'
import { Await } from '../kit/states.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith, usePull } from '../lib/queries.ts'
import { href, type ScreenProps } from '../lib/router.ts'
import type { AlbumView, PictureView } from '../lib/types.ts'
import { useSave } from '../post/saving.ts'
import { Grid } from './Grid.tsx'

function AddMore({ album }: { album: AlbumView }): ReactNode {
  const [draft, store] = useDraft(`album/${album.id}`)
  const add = (): void =>
    store.send(async ({ files }, key) =>
      warnOfOutdated(
        await call('albums.add', { album: album.id, attachments: toUploads(files), draft: key }),
      ),
    )
  return (
    <section className="card composer" aria-label={t('Add to the album')} {...useFileTarget(store)}>
      <PickedFiles draft={draft} store={store} />
      <div className="row">
        <span className="muted grow">{t('Drop more photos here, or pick them.')}</span>
        <AttachButtons store={store} />
        <Button kind="primary" isDisabled={draft.files.length === 0} onPress={add}>
          {t('Add')}
        </Button>
      </div>
    </section>
  )
}

function About({
  album,
  picture: { id: picture, author, alt },
}: {
  album: string
  picture: PictureView
}): ReactNode {
  if (author.relation !== 'me') return <bdi className="hint">{author.name}</bdi>
  const caption = (): void =>
    ask(t('Caption'), {
      label: t('Caption'),
      action: t('Save'),
      initial: alt,
      submit: (text) => call('albums.caption', { album, picture, caption: text }),
    })
  const remove = (): void =>
    confirm(
      t('Remove this photo?'),
      t('It leaves your readers’ devices. Someone who has already seen it may have kept a copy.'),
      t('Remove'),
      () => call('albums.remove', { album, picture }),
    )
  return (
    <>
      <IconButton label={t('Change the caption')} icon={Pencil} onPress={caption} />
      <IconButton label={t('Remove from the album')} icon={Trash2} onPress={remove} />
    </>
  )
}

export default function AlbumScreen({ id }: ScreenProps): ReactNode {
  const query = useKith('albums.get', { album: id })
  usePull('albums.get', { album: id })
  const [album, save] = [query.data, useSave()]
  const by = album && {
    count: album.count,
    name: isolate(album.owner.name),
    place: isolate(album.place ?? ''),
  }
  return (
    <Page
      look="wide"
      title={album?.name ?? t('Album')}
      lead={
        by &&
        (album.place
          ? t('{count, plural, one {# photo} other {# photos}}, in {place}', by)
          : t('{count, plural, one {# photo} other {# photos}}, by {name}', by))
      }
      actions={
        album && (
          <>
            <LinkButton icon={MessageCircle} href={href('post', album.id)}>
              {t('Comments')}
            </LinkButton>
            <Button
              icon={Download}
              isDisabled={album.count === 0}
              isPending={save.isPending}
              onPress={() => save.mutate(album.attachments)}
            >
              {save.isPending ? t('Saving…') : t('Save all')}
            </Button>
          </>
        )
      }
    >
      <Await query={query}>
        {(found) => (
          <>
            {save.isPending && (
              <Progress
                of="fetching"
                ids={found.attachments.map((each) => each.id)}
                label={({ done, total }) =>
                  t('{number} of {count}', { number: Math.ceil(done), count: total })
                }
              />
            )}
            {found.canAdd && <AddMore album={found} />}
            <Grid
              pictures={found.attachments}
              all={found.attachments}
              extra={(picture) => <About album={found.id} picture={picture} />}
            />
          </>
        )}
      </Await>
    </Page>
  )
}
