import { globSync, readFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import ts from 'typescript'

export const ROOT = join(import.meta.dirname, '../../..')

export interface Message {
  message: string
  file: string
  /** The code behind each placeholder of a node's message, as a hint to its translator. */
  values?: Record<string, string>
}

export function parse(file: string, text: string): ts.SourceFile {
  return ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true)
}

/** The files that a pattern finds, without tests. Their names are relative to the checkout. */
export function sourcesAt(pattern: string): ts.SourceFile[] {
  return globSync(pattern, { cwd: ROOT })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => !/\.test\.tsx?$/.test(path))
    .sort()
    .map((path) => parse(path, readFileSync(join(ROOT, path), 'utf8')))
}

export function descendants(node: ts.Node, found: ts.Node[] = []): ts.Node[] {
  found.push(node)
  ts.forEachChild(node, (child) => void descendants(child, found))
  return found
}

/** The messages that a file passes to `t` or `rich`. */
export function markedMessages(source: ts.SourceFile): Message[] {
  return descendants(source)
    .filter(ts.isCallExpression)
    .filter(({ expression }) => ts.isIdentifier(expression) && ['t', 'rich'].includes(expression.text))
    .map(({ arguments: [message] }) => {
      if (message && ts.isStringLiteralLike(message)) return { message: message.text, file: source.fileName }
      throw new Error(`${source.fileName} has a message that is not a literal.`)
    })
}
