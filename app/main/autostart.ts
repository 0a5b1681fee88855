/** Linux's way to start a program at login: a desktop entry in the person's autostart folder. */
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join } from 'node:path'

/** The desktop's own settings switch an entry off with one of these lines, and leave the file. */
const SWITCHED_OFF = /^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)\s*$/m

/** Each profile has an entry of its own. */
export function entryPath(home: string, config = process.env.XDG_CONFIG_HOME): string {
  const folder = config && isAbsolute(config) ? config : join(homedir(), '.config')
  return join(folder, 'autostart', `kith-${hash('sha256', home).slice(0, 8)}.desktop`)
}

const asValue = (text: string): string =>
  text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r')

/** A desktop undoes the escapes of a value first, then those of an argument, and reads `%` as a placeholder. */
const asArgument = (text: string): string =>
  asValue(`"${text.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`)

/** With this line, a desktop passes over the entry once the program has been removed. */
const onlyIfThere = (program: string): string => `TryExec=${asValue(program)}`

export function writeEntry(path: string, program: string, args: string[]): void {
  const lines = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Kith',
    'Icon=kith',
    onlyIfThere(program),
    `Exec=${[program, ...args].map(asArgument).join(' ')}`,
  ]
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, `${lines.join('\n')}\n`)
}

export function removeEntry(path: string): void {
  rmSync(path, { force: true })
}

/** False too for an entry that names another copy of Kith, such as one in a folder that has been moved since. */
export function entryStarts(path: string, program: string): boolean {
  const entry = existsSync(path) ? readFileSync(path, 'utf8') : ''
  return entry.split('\n').includes(onlyIfThere(program)) && !SWITCHED_OFF.test(entry)
}
