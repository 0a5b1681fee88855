import './attachments.css'
import { ChevronLeft, ChevronRight, Download, File as FileIcon, ImageOff } from 'lucide-react'
import { useMutation } from '@tanstack/react-query'
import { useEffect, useState, type ReactNode } from 'react'
import { Button, IconButton } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { act, complain } from '../kit/toasts.tsx'
import { formatBytes, t } from '../lib/i18n.ts'
import { isPhoto, saveAttachment, usePhotoUrl } from '../lib/media.ts'
import { useKith } from '../lib/queries.ts'
import type { AttachmentView } from '../lib/types.ts'

function Photo({ photo }: { photo: AttachmentView }): ReactNode {
  const { data, isError } = usePhotoUrl(photo.id)
  const isTextOnly = Boolean(useKith('status', {}, { enabled: isError }).data?.textOnly)
  const absent = isTextOnly
    ? t('This photo waits for a better connection. The Network page says what helps.')
    : t('This photo is out of reach for now.')
  const alt = photo.alt || t('A photo with no description')
  if (data) return <img src={data} alt={alt} decoding="async" />
  return (
    <span className="photo-missing hint">
      {isError && <ImageOff />}
      {isError ? absent : <span className="unseen">{alt}</span>}
    </span>
  )
}

function Viewer({ photos, first }: { photos: AttachmentView[]; first: number }): ReactNode {
  const [turns, setTurns] = useState(first)
  const at = ((turns % photos.length) + photos.length) % photos.length
  const photo = photos[at]
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => {
      const forward = document.dir === 'rtl' ? 'ArrowLeft' : 'ArrowRight'
      if (key === 'ArrowLeft' || key === 'ArrowRight') setTurns((now) => now + (key === forward ? 1 : -1))
    }
    window.addEventListener('keydown', onKey, true)
    return () => window.removeEventListener('keydown', onKey, true)
  }, [])
  if (!photo) return null
  return (
    <>
      <div className="viewer-photo">
        <Photo photo={photo} />
      </div>
      <div className="row">
        <p className="grow" dir="auto">
          {photo.alt}
        </p>
        {photos.length > 1 && (
          <>
            <IconButton label={t('Previous photo')} icon={ChevronLeft} onPress={() => setTurns(at - 1)} />
            <span role="status">{t('{number} of {count}', { number: at + 1, count: photos.length })}</span>
            <IconButton label={t('Next photo')} icon={ChevronRight} onPress={() => setTurns(at + 1)} />
          </>
        )}
        <Button icon={Download} onPress={() => act(saveAttachment(photo))}>
          {t('Save')}
        </Button>
      </div>
    </>
  )
}

function FileRow({ file }: { file: AttachmentView }): ReactNode {
  const save = useMutation({ mutationFn: () => saveAttachment(file), onError: complain })
  const name = file.name ?? t('A file')
  return (
    <div className="file">
      <span className="file-icon">
        <FileIcon />
      </span>
      <div className="grow">
        {/* Without its direction marks, a name cannot disguise how it ends. */}
        <div className="byline">
          <bdi className="name" title={name}>
            {name.replace(/\p{Bidi_Control}/gu, '')}
          </bdi>
        </div>
        <div className="hint">{formatBytes(file.bytes)}</div>
      </div>
      <IconButton
        label={t('Save {name}', { name })}
        icon={Download}
        isPending={save.isPending}
        onPress={() => save.mutate()}
      />
    </div>
  )
}

const MOST_TILES = 4

export function Attachments({ attachments }: { attachments: AttachmentView[] }): ReactNode {
  const photos = attachments.filter(isPhoto)
  const tiles = photos.slice(0, MOST_TILES)
  // The space is known before the bytes come, so nothing moves when they do.
  const shape = (photos[0]?.width ?? 1) / (photos[0]?.height || 1)
  const aspectRatio = tiles.length === 1 ? Math.min(Math.max(shape, 1), 2.6) : tiles.length === 2 ? 2.2 : 1.6
  return (
    <>
      {tiles.length > 0 && (
        <div className="photos" data-count={tiles.length} style={{ aspectRatio }}>
          {tiles.map((photo, at) => (
            <button
              key={at}
              type="button"
              onClick={() => showDialog(t('Photo'), <Viewer photos={photos} first={at} />, 'viewer')}
            >
              <Photo photo={photo} />
              {at === MOST_TILES - 1 && photos.length > MOST_TILES && (
                <span className="photo-more">{t('{count} more', { count: photos.length - MOST_TILES })}</span>
              )}
            </button>
          ))}
        </div>
      )}
      {attachments
        .filter((one) => !isPhoto(one))
        .map((file, at) => (
          <FileRow key={at} file={file} />
        ))}
    </>
  )
}
