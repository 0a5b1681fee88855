/** Finds the node's words in its code, where nothing marks them: a literal counts if it reads like prose. */
import ts from 'typescript'
import { descendants, type Message } from './sources.ts'
import { isSentence, outline, wordings, type Wording } from './wordings.ts'

/** Nothing that these say reaches a window. The window has its own words for the doctor's findings. */
const UNSEEN =
  /^core\/(sim|bench)\/|\/(migrations|fixtures)\/|^core\/(network\/doctor|features\/moving\/page)\.ts$|^app\/host\/(arguments|electron|library|proof)\.ts$/

/** Elsewhere a phrase in lower case is a label for the log. Here it may be part of what a person reads. */
const WITH_PHRASES =
  /^app\/host\/(notices|file-error)|^core\/(base\/files\/|mail\/invite\.|roles\/procedure|features\/(moving|media\/cleaning|helpers\/(errands|helpers)|polls\/group-counts|archives\/(mailbox|sources|terms)|matching\/(contacts|directory|mutual)\/))/

/** What is passed to these goes to the log, to SQLite, or into the name of a format. */
const TECHNICAL =
  /(^|\.)(Error|log|background|every|after|decode\w*|parse|run|exec|get|all|prepare|refine|format)$/
const SQL = /\b(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|REPLACE|WHERE|PRAGMA)\b| = \?/
const HEADER = /^[A-Z][a-z]+: \S+$/

/** Code whose value is a person's own text. It is never translated, even if it reads like a message. */
const OWN_TEXT = /^(quoted|basename|[\w.#]*nameOf)\(|(^|\.)(name|path|file|folder|label)$/

/** The window takes a helper's address out of a sentence before it translates the rest. */
const ADDRESS = '{address}'
const isAfterAt = (piece: unknown): boolean => typeof piece === 'string' && piece.endsWith(' at ')

function isTechnical({ parent }: ts.Node, file: string): boolean {
  if (ts.isPropertyAssignment(parent) || ts.isVariableDeclaration(parent))
    return parent.name.getText() === 'key'
  if (!ts.isCallExpression(parent) && !ts.isNewExpression(parent)) return false
  const isInternal = parent.arguments?.[0]?.getText() === "'internal'" && !/errors\.ts$|^app/.test(file)
  return isInternal || TECHNICAL.test(parent.expression.getText())
}

function isProse(text: string, file: string): boolean {
  if (SQL.test(text) || HEADER.test(text) || text.includes('\n') || !text.includes(' ')) return false
  // With fewer letters, a message would be recognised in almost any text.
  if (!/[a-z]{3}|[a-z]{2} [a-z]{2}/i.test(text) && !isSentence(text)) return false
  if (!/[a-z]{2}/.test(text)) return false
  if (/^[A-Z][a-z' ]|^\{\}.* [a-z]+( [a-z]+|: \{)|[.?]( ?\{\})?$/.test(text)) return true
  return WITH_PHRASES.test(file) && /^[a-z{][^<=]*$/.test(text) && !/[a-z]\d/.test(text)
}

function messageOf(wording: Wording, file: string): Message {
  const values: Record<string, string> = {}
  const pieces = wording.map((piece, at) => {
    if (typeof piece === 'string') return piece
    const code = piece.getText().replace(/\s+/g, ' ')
    if (code.endsWith('address') && isAfterAt(wording[at - 1])) return ADDRESS
    const name = `${OWN_TEXT.test(code) ? 'name' : ''}${Object.keys(values).length + 1}`
    values[name] = code.slice(0, 80)
    return `{${name}}`
  })
  return {
    message: pieces.join('').replaceAll(` at ${ADDRESS}`, '').trim(),
    file,
    ...(Object.keys(values).length > 0 && { values }),
  }
}

export function nodeMessages(source: ts.SourceFile): Message[] {
  const file = source.fileName
  if (UNSEEN.test(file)) return []
  const used = new Set<ts.Node>()
  const literals = descendants(source)
    .filter((node) => ts.isStringLiteralLike(node) || ts.isTemplateExpression(node))
    .filter(({ parent }) => !ts.isCallExpression(parent) || parent.expression.getText() !== 't')
    .map((node) => ({ node, found: wordings(node, used) }))
  return literals
    .filter(({ node }) => !used.has(node) && !isTechnical(node, file))
    .flatMap(({ found }) => found)
    .filter((wording) => isProse(outline(wording).trim(), file))
    .map((wording) => messageOf(wording, file))
}
