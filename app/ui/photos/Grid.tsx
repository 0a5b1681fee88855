import './photos.css'
import '../post/attachments.css'
import { TriangleAlert } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { t } from '../lib/i18n.ts'
import type { AttachmentView, PictureView } from '../lib/types.ts'
import { showGallery } from '../post/Gallery.tsx'
import { Picture } from '../post/Picture.tsx'

/** A preview that is fetched only once its place has come into view. */
export function Tile({ picture }: { picture: AttachmentView }): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null)
  const [isSeen, setIsSeen] = useState(false)
  useEffect(() => {
    if (!element || isSeen) return
    const observer = new IntersectionObserver((entries) =>
      setIsSeen(entries.some((each) => each.isIntersecting)),
    )
    observer.observe(element)
    return () => observer.disconnect()
  }, [element, isSeen])
  return (
    <span className="tile" ref={setElement}>
      {isSeen ? (
        <Picture picture={picture} />
      ) : (
        <span className="unseen">{picture.alt || t('A photo with no description')}</span>
      )}
    </span>
  )
}

interface Props {
  pictures: PictureView[]
  /** What the gallery leafs through. A picture behind a warning is shown only when it is pressed. */
  all: PictureView[]
  extra: (picture: PictureView) => ReactNode
}

export function Grid({ pictures, all, extra }: Props): ReactNode {
  const open = (picture: PictureView): void => {
    const shown = all.filter(({ warning, item }) => warning === null || item === picture.item)
    showGallery(shown, shown.indexOf(picture), extra)
  }
  return (
    <div className="photo-grid">
      {pictures.map((picture) => (
        <button key={picture.item + picture.id} type="button" onClick={() => open(picture)}>
          {picture.warning === null ? (
            <Tile picture={picture} />
          ) : (
            <span className="tile hint">
              <TriangleAlert />
              <bdi>{picture.warning}</bdi>
            </span>
          )}
        </button>
      ))}
    </div>
  )
}
