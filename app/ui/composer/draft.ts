import { useEffect } from 'react'
import type { Circle, Remembered } from '../audience/remembered.ts'
import { complain, tell } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call, quietly } from '../lib/node.ts'
import { Store, useStore } from '../lib/store.ts'
import { uploadFile, type Prepared } from './upload.ts'

export interface Picked {
  key: number
  name: string
  alt: string
  /** Set once the node has checked and cleaned it. Until then, `share` says how far that has come. */
  view?: Prepared | undefined
  share: number
  /** The original, which is lost with a restart. */
  file?: File
}

export interface Draft extends Remembered {
  text: string
  /** Null until a warning is asked for. */
  warning: string | null
  files: Picked[]
  fullQuality: boolean
  /** The text is the name of an album. */
  isAlbum: boolean
  /** Send has been pressed, and waits for the files. */
  isQueued: boolean
}

const BLANK: Draft = {
  text: '',
  warning: null,
  to: 'friends',
  circles: [],
  files: [],
  fullQuality: false,
  isAlbum: false,
  isQueued: false,
}

let picked = 0

function isCircle(value: unknown): value is Circle {
  const { id, name } = Object(value) as Record<string, unknown>
  return typeof id === 'string' && typeof name === 'string'
}

async function parseFile(saved: unknown): Promise<Picked[]> {
  const { upload, name, alt } = Object(saved) as Record<string, unknown>
  const view = await call('uploads.get', { upload: String(upload) }).catch(() => undefined)
  if (!view)
    complain(t('{name} is no longer in your draft. Attach it again.', { name: isolate(String(name)) }))
  return view ? [{ key: picked++, name: String(name), alt: String(alt), view, share: 1 }] : []
}

async function parse(saved: string): Promise<Draft> {
  const { v, text, warning, to, circles, files, fullQuality, isAlbum } = JSON.parse(saved) as Record<
    string,
    unknown
  >
  if (v !== 1 || typeof text !== 'string' || typeof to !== 'string') return BLANK
  return {
    ...{ text, to, fullQuality: fullQuality === true, isAlbum: isAlbum === true, isQueued: false },
    circles: Array.isArray(circles) ? circles.filter(isCircle) : [],
    warning: typeof warning === 'string' ? warning : null,
    files: (await Promise.all(Array.isArray(files) ? files.map(parseFile) : [])).flat(),
  }
}

/** Something being written. It outlives its screen, a restart, and a failure to send it. */
export class DraftStore extends Store<Draft> {
  readonly #key: string
  #loaded = false
  #touched = false
  /** By the key of the file. */
  readonly #preparing = new Map<number, AbortController>()
  #queued: (() => void) | undefined

  constructor(name: string) {
    super(BLANK)
    this.#key = `draft/${name}`
  }

  async load(): Promise<void> {
    if (this.#loaded) return
    this.#loaded = true
    const saved = await call('local.get', { key: this.#key })
    const draft = saved === null ? undefined : await parse(saved)
    if (draft && !this.#touched) this.set(draft)
  }

  readonly change = (change: Partial<Draft>): void => {
    this.#touched = true
    // An audience that has just been chosen means today's circles.
    this.set({ ...this.get(), ...(change.to !== undefined && { circles: [] }), isQueued: false, ...change })
    const { text, warning, to, circles, fullQuality, isAlbum } = this.get()
    const files = this.get().files.map(({ view, name, alt }) => ({ upload: view?.upload, name, alt }))
    const blank = text === '' && !warning && to === BLANK.to && files.length === 0
    quietly(
      call('local.set', {
        key: this.#key,
        value: blank
          ? null
          : JSON.stringify({ v: 1, text, warning, to, circles, files, fullQuality, isAlbum }),
      }),
    )
  }

  /** They are in the draft at once, so that it cannot be sent without them. */
  async attach(files: File[]): Promise<void> {
    const added = files.map((file) => ({ key: picked++, name: file.name, alt: '', share: 0, file }))
    this.change({ files: [...this.get().files, ...added] })
    const limits = await call('limits', {})
    const most = /^draft\/(message|comment)\//.test(this.#key) ? limits.attachments : limits.postAttachments
    const all = this.get().files
    if (all.length > most) this.change({ files: all.slice(0, most) })
    for (const { key, file } of added)
      if (this.get().files.some((one) => one.key === key)) this.#prepare(key, file)
    if (all.length > most)
      throw new Error(t('You can attach up to {most} photos and files. The rest were left out.', { most }))
  }

  changeFile(key: number, change: Partial<Picked>, others: Partial<Draft> = {}): void {
    this.change({ files: this.#filesWith(key, change), ...others })
  }

  detach(key: number): void {
    this.#drop(key)
    this.change({ files: this.get().files.filter((one) => one.key !== key) })
  }

  /** Prepares `pictures` again, from their originals. */
  setQuality(fullQuality: boolean, pictures: Picked[]): void {
    this.change({ fullQuality })
    for (const { key, file } of pictures) {
      this.#drop(key)
      this.changeFile(key, { view: undefined, share: 0 })
      if (file) this.#prepare(key, file)
    }
  }

  #filesWith(key: number, change: Partial<Picked>): Picked[] {
    return this.get().files.map((one) => (one.key === key ? { ...one, ...change } : one))
  }

  #drop(key: number): void {
    const upload = this.get().files.find((one) => one.key === key)?.view?.upload
    if (upload) quietly(call('uploads.discard', { upload }))
    this.#preparing.get(key)?.abort()
    this.#preparing.delete(key)
  }

  #prepare(key: number, file: File): void {
    const control = new AbortController()
    const { signal } = control
    this.#preparing.set(key, control)
    const onProgress = (share: number): void =>
      this.set({ ...this.get(), files: this.#filesWith(key, { share }) })
    uploadFile(file, { fullQuality: this.get().fullQuality, signal, onProgress }).then(
      (view) => {
        this.#preparing.delete(key)
        // The sender must get to read a note before the file goes.
        const [{ isQueued }, hasNotes] = [this.get(), view.notes.length > 0]
        if (isQueued && hasNotes)
          tell(t('Not sent yet. Read the note about {name}, and send again.', { name: isolate(file.name) }))
        this.changeFile(key, { view }, { isQueued: isQueued && !hasNotes })
        if (this.get().isQueued) this.#queued?.()
      },
      (error: unknown) => {
        if (signal.aborted) return
        this.detach(key)
        complain(error)
      },
    )
  }

  /**
   * Waits for files that are being prepared, unless the draft is changed meanwhile. Then it empties the draft, so that
   * nobody waits for the network, and brings it back if sending fails.
   */
  send(deliver: (draft: Draft, key: string) => Promise<unknown>): void {
    const sent = this.get()
    this.#queued = () => this.send(deliver)
    if (sent.files.some(({ view }) => !view)) return this.set({ ...sent, isQueued: true })
    // The node is given the key, and removes the copy on disk once the work is done, even if this window has gone.
    this.set({ ...BLANK, to: sent.to, circles: sent.circles })
    deliver(sent, this.#key).then(
      () => this.change({ isQueued: this.get().isQueued }),
      (error: unknown) => {
        const now = this.get()
        this.change({
          text: [sent.text, now.text].filter(Boolean).join('\n\n'),
          warning: sent.warning ?? now.warning,
          // Two texts for different people have become one, so its audience must be chosen again.
          to: now.to === sent.to ? sent.to : '',
          circles: now.circles,
          files: [...sent.files, ...now.files],
          fullQuality: sent.fullQuality,
          isAlbum: sent.isAlbum,
        })
        complain(error)
      },
    )
  }
}

const drafts = new Map<string, DraftStore>()

export function draftOf(name: string): DraftStore {
  const store = drafts.get(name) ?? new DraftStore(name)
  drafts.set(name, store)
  return store
}

export function useDraft(name: string): [Draft, DraftStore] {
  const store = draftOf(name)
  useEffect(() => quietly(store.load()), [store])
  return [useStore(store), store]
}

export function isBlank({ text, files }: Draft): boolean {
  return text.trim() === '' && files.length === 0
}

export function toUploads(files: Picked[]): { upload: string; alt: string }[] {
  return files.flatMap(({ view, alt }) => (view ? { upload: view.upload, alt } : []))
}
