import { File as FileIcon, ImagePlus, Paperclip, X } from 'lucide-react'
import { useState, type HTMLAttributes, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import { IconButton } from '../kit/Button.tsx'
import { Tick } from '../kit/fields.tsx'
import { act } from '../kit/toasts.tsx'
import { formatBytes, fromNode, t } from '../lib/i18n.ts'
import { isPicture, isPlayable, mediaUrl, usePreviewUrl } from '../lib/media.ts'
import type { UploadView } from '../lib/types.ts'
import type { Draft, DraftStore, Picked } from './draft.ts'
import { VoiceButton } from './VoiceButton.tsx'

/** Systems do not know all of these as pictures. */
export const PICTURE_FILES = [
  'image/*',
  '.heic',
  '.heif',
  '.jxl',
  '.dng',
  '.cr2',
  '.cr3',
  '.nef',
  '.arw',
  '.orf',
  '.rw2',
  '.raf',
]

/** Makes an element take dropped and pasted files. */
export function useFileTarget(store: DraftStore): HTMLAttributes<HTMLElement> & { 'data-dropping'?: true } {
  const [over, setOver] = useState(false)
  const take = (event: { preventDefault(): void }, { files }: DataTransfer): void => {
    setOver(false)
    if (files.length === 0) return
    event.preventDefault()
    act(store.attach([...files]))
  }
  return {
    'data-dropping': over || undefined,
    onDragOver: ({ dataTransfer }) => setOver(dataTransfer.types.includes('Files')),
    onDragLeave: () => setOver(false),
    onDrop: (event) => take(event, event.dataTransfer),
    // Word processors copy a picture of the text along with it, and the text is what was meant.
    onPaste: (event) => event.clipboardData.types.includes('text/rtf') || take(event, event.clipboardData),
  }
}

export function AttachButtons({ store, voice }: { store: DraftStore; voice?: boolean }): ReactNode {
  const select = (files: FileList | null): void => act(store.attach([...(files ?? [])]))
  return (
    <>
      <FileTrigger allowsMultiple acceptedFileTypes={[...PICTURE_FILES, 'video/*']} onSelect={select}>
        <IconButton label={t('Add photos or videos')} icon={ImagePlus} />
      </FileTrigger>
      <FileTrigger allowsMultiple onSelect={select}>
        <IconButton label={t('Attach a file')} icon={Paperclip} />
      </FileTrigger>
      {voice && <VoiceButton onRecorded={(file) => act(store.attach([file]))} />}
    </>
  )
}

function Thumbnail({ view }: { view: UploadView | undefined }): ReactNode {
  const { data } = usePreviewUrl(view && isPicture(view) ? view : null)
  return data ? (
    <img src={data} alt="" />
  ) : (
    <span className="file-icon">
      <FileIcon />
    </span>
  )
}

function Row({ one, number, store }: { one: Picked; number: number; store: DraftStore }): ReactNode {
  const { key, name, view, alt, share } = one
  return (
    <li>
      <Thumbnail view={view} />
      <div className="grow">
        {view && isPicture(view) ? (
          <input
            className="input"
            dir="auto"
            aria-label={t('Description of photo {number}', { number })}
            placeholder={t('A caption, also for people who cannot see it')}
            value={alt}
            onChange={(event) => store.changeFile(key, { alt: event.target.value })}
          />
        ) : view?.clip && isPlayable(view) ? (
          <audio controls src={mediaUrl(view)} aria-label={name} />
        ) : (
          <span className="byline">
            <bdi className="name">{name}</bdi>
            {view && <span className="tag">{formatBytes(view.bytes)}</span>}
          </span>
        )}
        {!view && (
          <progress aria-label={t('Preparing {name}', { name })} value={share < 1 ? share : undefined} />
        )}
        {view?.isShrunk && (
          <p className="hint">
            {t('Made smaller, to {size}. Full quality keeps it as it was.', {
              size: formatBytes(view.bytes),
            })}
          </p>
        )}
        {view?.notes.map((note) => (
          <p key={note} className="hint">
            {fromNode(note)}
          </p>
        ))}
      </div>
      <IconButton label={t('Remove {name}', { name })} icon={X} onPress={() => store.detach(key)} />
    </li>
  )
}

export function PickedFiles({
  draft: { files, fullQuality, isQueued },
  store,
}: {
  draft: Draft
  store: DraftStore
}): ReactNode {
  if (files.length === 0) return null
  const pictures = files.filter(({ view, file }) =>
    view ? isPicture(view) : /^(image|video)/.test(file?.type ?? ''),
  )
  const progress = { done: files.filter(({ view }) => view).length, total: files.length }
  return (
    <div className="picked">
      <ul className="picked-list">
        {files.map((one, at) => (
          <Row key={one.key} one={one} number={at + 1} store={store} />
        ))}
      </ul>
      {progress.done < progress.total && (
        <p className="hint" role="status">
          {t('{done} of {total} ready.', progress)} {isQueued && t('It goes as soon as all are.')}
        </p>
      )}
      {pictures.length > 0 && (
        <>
          <p className="hint">
            {t('Kith removes the place, camera and file name from photos and videos before they leave.')}
          </p>
          <Tick
            label={t('Full quality')}
            hint={
              pictures.every(({ file }) => file)
                ? t('It takes more room on your friends’ disks.')
                : t('To change this, pick the files again.')
            }
            isDisabled={!pictures.every(({ file }) => file)}
            isSelected={fullQuality}
            onChange={(on) => store.setQuality(on, pictures)}
          />
        </>
      )}
    </div>
  )
}
