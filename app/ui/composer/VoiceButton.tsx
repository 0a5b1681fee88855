import { Mic, Square } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { Button, IconButton } from '../kit/Button.tsx'
import { act } from '../kit/toasts.tsx'
import { formatDuration, t } from '../lib/i18n.ts'

const LONGEST_MS = 30 * 60_000

async function record(onDone: (file: File) => void): Promise<MediaRecorder> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((cause: unknown) => {
    throw new Error(
      t('Kith cannot use a microphone. Check that one is plugged in, and that Kith may use it.'),
      { cause },
    )
  })
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 48_000 })
  recorder.addEventListener('dataavailable', ({ data }) => {
    for (const track of stream.getTracks()) track.stop()
    if (data.size > 0) onDone(new File([data], t('Voice message'), { type: data.type }))
  })
  recorder.start()
  return recorder
}

function Recording({ recorder }: { recorder: MediaRecorder }): ReactNode {
  const [ms, setMs] = useState(0)
  useEffect(() => {
    const started = performance.now()
    const timer = setInterval(() => setMs(performance.now() - started), 250)
    const limit = setTimeout(() => recorder.stop(), LONGEST_MS)

    // Leaving the screen ends the recording, which then waits in the draft.
    return () => (clearInterval(timer), clearTimeout(limit), recorder.stop())
  }, [recorder])
  return (
    <Button
      kind="danger"
      icon={Square}
      autoFocus
      aria-label={t('Stop recording')}
      onPress={() => recorder.stop()}
    >
      {formatDuration(ms)}
    </Button>
  )
}

/** The recording joins the draft, where it can be heard before it is sent. */
export function VoiceButton({ onRecorded }: { onRecorded: (file: File) => void }): ReactNode {
  const [recorder, setRecorder] = useState<MediaRecorder | null>(null)
  const start = async (): Promise<void> => {
    const started = await record(onRecorded)
    started.addEventListener('stop', () => setRecorder(null))
    setRecorder(started)
  }
  if (recorder) return <Recording recorder={recorder} />
  return <IconButton label={t('Record a voice message')} icon={Mic} onPress={() => act(start())} />
}
