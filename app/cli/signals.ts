/** Windows sends SIGBREAK for Ctrl-Break, and SIGHUP when the console is closed. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']
const GRACE_MS = 10_000

/**
 * For commands that run until they are told to stop. Ctrl-C arrives twice, from the terminal and through the
 * launcher, so a second signal cannot mean "at once"; a stop that hangs is cut short instead.
 */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => {
        setTimeout(() => process.exit(1), GRACE_MS).unref()
        resolve()
      })
    }
  })
}
