import './attachments.css'
import { Download, File as FileIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../kit/Button.tsx'
import { Progress } from '../kit/Progress.tsx'
import { formatBytes, formatDuration, t } from '../lib/i18n.ts'
import { isPhoto, isPicture, isPlayable } from '../lib/media.ts'
import type { AttachmentView } from '../lib/types.ts'
import { showGallery } from './Gallery.tsx'
import { Picture, Player } from './Picture.tsx'
import { useSave } from './saving.ts'

function FileRow({ file }: { file: AttachmentView }): ReactNode {
  const save = useSave()
  const { clip } = file
  const name = clip ? file.alt || (clip.width ? t('Video') : t('Recording')) : (file.name ?? t('A file'))
  return (
    <div className="file">
      {isPlayable(file) ? (
        <Player file={file} />
      ) : (
        <span className="file-icon">
          <FileIcon />
        </span>
      )}
      <div className="grow">
        {/* Without its direction marks, a name cannot disguise how it ends. */}
        <div className="byline">
          <bdi className="name" title={name}>
            {name.replace(/\p{Bidi_Control}/gu, '')}
          </bdi>
        </div>
        <div className="hint">
          {[clip && formatDuration(clip.ms), formatBytes(file.bytes)].filter(Boolean).join(' · ')}
        </div>
        {save.isPending && <Progress of="fetching" ids={[file.id]} label={() => t('Saving…')} />}
      </div>
      <IconButton
        label={t('Save {name}', { name })}
        icon={Download}
        isPending={save.isPending}
        onPress={() => save.mutate([file])}
      />
    </div>
  )
}

const MOST_TILES = 4

export function Attachments({ attachments }: { attachments: AttachmentView[] }): ReactNode {
  // One or two videos play where they are, and more join the photos.
  const isTiled = attachments.filter(isPicture).length > 2 ? isPicture : isPhoto
  const pictures = attachments.filter(isTiled)
  const tiles = pictures.slice(0, MOST_TILES)
  // The space is known before the bytes come, so nothing moves when they do.
  const shape = (pictures[0]?.width ?? 1) / (pictures[0]?.height || 1)
  const aspectRatio = tiles.length === 1 ? Math.min(Math.max(shape, 1), 2.6) : tiles.length === 2 ? 2.2 : 1.6
  return (
    <>
      {tiles.length > 0 && (
        <div className="photos" data-count={tiles.length} style={{ aspectRatio }}>
          {tiles.map((picture, at) => (
            <button key={at} type="button" onClick={() => showGallery(pictures, at)}>
              <Picture picture={picture} whole={tiles.length <= 2} />
              {at === MOST_TILES - 1 && pictures.length > MOST_TILES && (
                <span className="photo-more">
                  {t('{count} more', { count: pictures.length - MOST_TILES })}
                </span>
              )}
            </button>
          ))}
        </div>
      )}
      {attachments
        .filter((one) => !isTiled(one))
        .map((file, at) => (
          <FileRow key={at} file={file} />
        ))}
    </>
  )
}
