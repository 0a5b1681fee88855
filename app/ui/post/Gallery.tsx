import { ChevronLeft, ChevronRight, Download } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { Button, IconButton } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { t } from '../lib/i18n.ts'
import { usePhotoUrl } from '../lib/media.ts'
import type { AttachmentView } from '../lib/types.ts'
import { Picture, Player } from './Picture.tsx'
import { useSave } from './saving.ts'

const SWIPE_PIXELS = 50
/** A picture so much taller than wide is read by scrolling. */
const LONG = 2.5

interface Props<T> {
  pictures: T[]
  first: number
  /** More to say of a picture, or to do with it. */
  extra?: ((picture: T) => ReactNode) | undefined
}

function Gallery<T extends AttachmentView>({ pictures, first, extra }: Props<T>): ReactNode {
  const [turns, setTurns] = useState(first)
  const at = ((turns % pictures.length) + pictures.length) % pictures.length
  const [picture, next] = [pictures[at], pictures[at + 1]]
  const [one, all] = [useSave(), useSave()]
  const pressedAt = useRef<number | null>(null)
  const turnTowards = (isRight: boolean): void =>
    setTurns((now) => now + (isRight === (document.dir === 'rtl') ? -1 : 1))
  usePhotoUrl(next && !next.clip ? next.id : null)
  useEffect(() => {
    const onKey = ({ key, target }: KeyboardEvent): void => {
      // In a player the arrows seek.
      if (!(target instanceof HTMLMediaElement) && (key === 'ArrowLeft' || key === 'ArrowRight'))
        turnTowards(key === 'ArrowRight')
    }
    window.addEventListener('keydown', onKey, true)
    return () => window.removeEventListener('keydown', onKey, true)
  }, [])
  if (!picture) return null
  const isLong = (picture.height ?? 0) > LONG * (picture.width ?? 0)
  return (
    <>
      <div
        key={picture.id}
        className={isLong ? 'viewer-photo long' : 'viewer-photo'}
        tabIndex={isLong ? 0 : undefined}
        onPointerDown={({ clientX }) => (pressedAt.current = picture.clip ? null : clientX)}
        onPointerUp={({ clientX }) => {
          const moved = clientX - (pressedAt.current ?? clientX)
          pressedAt.current = null
          if (Math.abs(moved) > SWIPE_PIXELS) turnTowards(moved < 0)
        }}
      >
        {picture.clip ? <Player file={picture} /> : <Picture picture={picture} whole />}
      </div>
      <div className="row">
        <p className="grow" dir="auto">
          {picture.alt}
        </p>
        {extra?.(picture)}
        {pictures.length > 1 && (
          <>
            <IconButton label={t('Previous photo')} icon={ChevronLeft} onPress={() => setTurns(at - 1)} />
            <span role="status">{t('{number} of {count}', { number: at + 1, count: pictures.length })}</span>
            <IconButton label={t('Next photo')} icon={ChevronRight} onPress={() => setTurns(at + 1)} />
          </>
        )}
        <Button icon={Download} isPending={one.isPending} onPress={() => one.mutate([picture])}>
          {t('Save')}
        </Button>
        {pictures.length > 1 && !extra && (
          <Button isPending={all.isPending} onPress={() => all.mutate(pictures)}>
            {t('Save all')}
          </Button>
        )}
      </div>
    </>
  )
}

export function showGallery<T extends AttachmentView>(
  pictures: T[],
  first: number,
  extra?: Props<T>['extra'],
): void {
  showDialog(t('Photo'), <Gallery pictures={pictures} first={first} extra={extra} />, 'viewer')
}
