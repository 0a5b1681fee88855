import { ImageOff, Play } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { formatDuration, t } from '../lib/i18n.ts'
import { mediaUrl, usePhotoUrl, usePreviewUrl } from '../lib/media.ts'
import { useKith } from '../lib/queries.ts'
import type { AttachmentView } from '../lib/types.ts'

/** A photo's preview, and with `whole` the photo itself as soon as it has come. For a video it is its first frame. */
export function Picture({ picture, whole }: { picture: AttachmentView; whole?: boolean }): ReactNode {
  const preview = usePreviewUrl(picture)
  const full = usePhotoUrl(whole && !picture.clip ? picture.id : null)
  const [url, isError] = [full.data ?? preview.data, whole ? full.isError : preview.isError]
  const isTextOnly = Boolean(useKith('status', {}, { enabled: isError }).data?.textOnly)
  const absent = isTextOnly
    ? t('This photo waits for a better connection. The Network page says what helps.')
    : t('This photo is out of reach for now.')
  const alt =
    picture.alt || (picture.clip ? t('A video with no description') : t('A photo with no description'))
  return (
    <>
      {url ? (
        <img src={url} alt={alt} decoding="async" draggable={false} />
      ) : (
        <span className="photo-missing hint">
          {isError && <ImageOff />}
          {isError ? absent : <span className="unseen">{alt}</span>}
        </span>
      )}
      {url && isError && (
        <span className="photo-more">{isTextOnly ? absent : t('Only its preview is in reach for now.')}</span>
      )}
      {picture.clip && (
        <span className="photo-more">
          <Play /> {formatDuration(picture.clip.ms)}
        </span>
      )}
    </>
  )
}

/** Nothing but the poster is fetched until it is played, because a holder may see who asks for a large file. */
export function Player({ file }: { file: AttachmentView }): ReactNode {
  const poster = usePreviewUrl(file.clip?.width ? file : null).data ?? undefined
  const [hasFailed, setHasFailed] = useState(false)
  const shared = {
    controls: true,
    controlsList: 'nodownload',
    preload: 'none',
    src: mediaUrl(file),
    onError: () => setHasFailed(true),
  }
  if (hasFailed)
    return (
      <button type="button" className="photo-missing hint" onClick={() => setHasFailed(false)}>
        <ImageOff />
        {t(
          'This cannot be played just now. It may be out of reach, or of a kind that this computer lacks. Press to try again, or save it.',
        )}
      </button>
    )
  if (file.type.startsWith('audio/')) return <audio {...shared} aria-label={file.alt || t('A recording')} />
  const aspectRatio = file.clip?.height ? file.clip.width / file.clip.height : 16 / 9
  return (
    <video
      {...shared}
      poster={poster}
      style={{ aspectRatio }}
      aria-label={file.alt || t('A video with no description')}
    />
  )
}
