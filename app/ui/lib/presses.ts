/** One press does a thing once, however fast the hand is. */

let started: Promise<unknown>[] | null = null

/** Tells the button that is being pressed, if there is one, of work that it has begun. */
export function noteWork(work: Promise<unknown>): void {
  started?.push(work)
}

/** Runs a press. Returns what settles when the work that it began is over, or nothing if it began none. */
export function workOf(press: () => void): Promise<unknown> | undefined {
  const all: Promise<unknown>[] = (started = [])
  try {
    press()
  } finally {
    started = null
  }
  return all.length > 0 ? Promise.allSettled(all) : undefined
}

/**
 * The second click of a double click would undo the first, or land on whatever has moved under the pointer, such as
 * the next person's Approve. Only in the gallery is quick clicking meant.
 */
export function ignoreDoubleClicks(): void {
  const ignore = (event: MouseEvent): void => {
    const button = event.target instanceof Element && event.target.closest('button')
    if (event.detail < 2 || !button || button.closest('.viewer')) return
    event.preventDefault()
    event.stopPropagation()
  }
  // React Aria listens on the document too, and makes up a click of its own if it hears none there.
  document.addEventListener('click', ignore, true)
}
