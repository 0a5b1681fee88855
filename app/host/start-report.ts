import type { ErrorCode } from '../../core/base/errors.ts'

/** How the start went. The node's process tells the main process, which tells the command that started it. */
export type StartReport = { ready: true } | { error: { code: ErrorCode; message: string } }

/** Marks the report among whatever else Electron prints. */
export const REPORT_PREFIX = 'kith-report '
