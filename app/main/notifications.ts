import { Notification } from 'electron'
import type { Kith } from '../../core/api.ts'
import { SECOND } from '../../core/base/limits.ts'
import { noticeWords } from '../host/notices.ts'
import { fromNode } from './language.ts'
import { noticePath } from './notice-path.ts'
import { ICON, type MainWindow } from './window.ts'

/** A sync after days away must not bury the desktop. The rest are on the notifications page. */
const BURST = 3
const BURST_MS = 10 * SECOND
/** A notification that nothing refers to is collected, and then a click on it does nothing. */
const KEPT = 50

/** They say who, and never what: the system keeps notifications unencrypted, and shows them on a locked screen. */
export function showNotifications(kith: Kith, window: MainWindow): void {
  let shown: { notification: Notification; time: number }[] = []
  kith.subscribe((event) => {
    if (event.type !== 'notice' || window.native.isFocused() || !Notification.isSupported()) return
    if (Date.now() - (shown.at(-BURST)?.time ?? 0) < BURST_MS) return
    const { title, body } = noticeWords(event.kind, event.name)
    const words = body ? { title, body: fromNode(body) } : { title: fromNode(title), body }
    // The name goes in the title because some desktops read markup in the body.
    const notification = new Notification({ ...words, icon: ICON })
    notification.on('click', () => window.send({ type: 'navigate', path: noticePath(event) }))
    notification.show()
    shown = [...shown.slice(1 - KEPT), { notification, time: Date.now() }]
  })
}
