import { homedir } from 'node:os'

/** A path as people paste it: between the quotes that a file manager adds, or starting with `~`. */
export function typedPath(typed: string): string {
  const bare = /^\s*["'“‘„](.*)["'”’“]\s*$/s.exec(typed)?.[1] ?? typed
  return bare.replace(/^~(?=$|[/\\])/, () => homedir())
}
