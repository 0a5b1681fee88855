import { useEffect } from 'react'
import type { Circle, Remembered } from '../audience/remembered.ts'
import { complain } from '../kit/toasts.tsx'
import { call, quietly } from '../lib/node.ts'
import { Store, useStore } from '../lib/store.ts'

export interface Picked {
  key: number
  file: File
  alt: string
  /** A blob: address, for a photo. */
  preview: string | null
}

export interface Draft extends Remembered {
  text: string
  /** Null until a warning is asked for. */
  warning: string | null
  /** These last while Kith is open. The rest is also kept on disk. */
  files: Picked[]
}

const BLANK: Draft = { text: '', warning: null, to: 'friends', circles: [], files: [] }

function isCircle(value: unknown): value is Circle {
  const { id, name } = Object(value) as Record<string, unknown>
  return typeof id === 'string' && typeof name === 'string'
}

function parse(saved: string): Draft {
  const { v, text, warning, to, circles } = JSON.parse(saved) as Record<string, unknown>
  if (v !== 1 || typeof text !== 'string' || typeof to !== 'string') return BLANK
  return {
    text,
    to,
    circles: Array.isArray(circles) ? circles.filter(isCircle) : [],
    warning: typeof warning === 'string' ? warning : null,
    files: [],
  }
}

/** Something being written. It outlives its screen, a restart, and a failure to send it. */
export class DraftStore extends Store<Draft> {
  readonly #key: string
  #loaded = false
  #touched = false

  constructor(name: string) {
    super(BLANK)
    this.#key = `draft/${name}`
  }

  async load(): Promise<void> {
    if (this.#loaded) return
    this.#loaded = true
    const saved = await call('local.get', { key: this.#key })
    if (saved !== null && !this.#touched) this.set(parse(saved))
  }

  readonly change = (change: Partial<Draft>): void => {
    this.#touched = true
    // An audience that has just been chosen means today's circles.
    this.set({ ...this.get(), ...(change.to !== undefined && { circles: [] }), ...change })
    const { text, warning, to, circles } = this.get()
    const blank = text === '' && !warning && to === BLANK.to
    quietly(
      call('local.set', {
        key: this.#key,
        value: blank ? null : JSON.stringify({ v: 1, text, warning, to, circles }),
      }),
    )
  }

  /** Empties the draft at once, so that nobody waits for the network, and brings it back if sending fails. */
  send(deliver: (draft: Draft, key: string) => Promise<unknown>): void {
    const sent = this.get()
    // The node is given the key, and removes the copy on disk once the work is done, even if this window has gone.
    this.set({ ...BLANK, to: sent.to, circles: sent.circles })
    deliver(sent, this.#key).then(
      () => {
        this.change({})
        for (const { preview } of sent.files) if (preview) URL.revokeObjectURL(preview)
      },
      (error: unknown) => {
        const now = this.get()
        this.change({
          text: [sent.text, now.text].filter(Boolean).join('\n\n'),
          warning: sent.warning ?? now.warning,
          // Two texts for different people have become one, so its audience must be chosen again.
          to: now.to === sent.to ? sent.to : '',
          circles: now.circles,
          files: [...sent.files, ...now.files],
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
