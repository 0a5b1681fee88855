/** The protocols by name. Each is loaded at first use, as it brings WebAssembly with it. */
import type { Pool } from '../../../../wasm/pool.ts'
import type { Protocol } from './protocol.ts'

/** Those that need no authority. */
export const PLAIN_PROTOCOLS = ['jl10', 'dt10-1', 'dt10-2'] as const
export const PROTOCOLS = [...PLAIN_PROTOCOLS, 'dt10-apsi', 'ibe-apsi'] as const
export type PlainName = (typeof PLAIN_PROTOCOLS)[number]
export type ProtocolName = (typeof PROTOCOLS)[number]

export async function loadProtocol(name: ProtocolName, pool: Pool): Promise<Protocol> {
  if (name === 'dt10-1') return (await import('./dt10-1.ts')).dt10One(pool)
  if (name === 'dt10-2') return (await import('./dt10-2.ts')).dt10Two(pool)
  if (name === 'dt10-apsi') return (await import('./dt10-apsi.ts')).dt10Apsi(pool)
  if (name === 'ibe-apsi') return (await import('./ibe-apsi.ts')).ibeApsi(pool)
  return (await import('./jl10.ts')).jl10(pool)
}
