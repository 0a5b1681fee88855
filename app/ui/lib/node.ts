import type { Input, Method, Output } from '../../../core/api.ts'
import type { Shell } from '../../bridge.ts'
import { connect } from '../../host/connect.ts'
import { fromNode } from './i18n.ts'

export const bridge = connect()

export async function call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
  return (await bridge).kith.call(method, input)
}

export async function withShell<T>(work: (shell: Shell) => T): Promise<Awaited<T>> {
  return await work((await bridge).shell)
}

export async function switchDemo(on: boolean): Promise<void> {
  await withShell((shell) => (on ? shell.enterDemo() : shell.leaveDemo()))
  location.hash = '/'
  location.reload()
}

export function codeOf(error: unknown): unknown {
  return (Object(error) as { code?: unknown }).code
}

/** The node says where a helper is, which is of use in a terminal and means nothing in a window. */
export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error)
  return fromNode(message.replace(/ at \/\S*p2p\/\w+/g, ''))
}

/** For work whose failure the person need not hear of, because it is tried again or shows elsewhere. */
export function quietly(work: Promise<unknown>): void {
  work.catch(() => undefined)
}
