/** Every way in which an expression can be worded, as far as its own file tells. */
import ts from 'typescript'
import { descendants } from './sources.ts'

/** Words, and between them the expressions whose values are known only when the code runs. */
export type Wording = (string | ts.Expression)[]

const ALTERNATIVES = [ts.SyntaxKind.QuestionQuestionToken, ts.SyntaxKind.BarBarToken]

export const isSentence = (text: string): boolean => /^[A-Z{"].*[.?]$/s.test(text)

export const outline = (wording: Wording): string =>
  wording.map((piece) => (typeof piece === 'string' ? piece : '{}')).join('')

const joined = (parts: Wording[][]): Wording[] =>
  parts.reduce((heads, tails) => heads.flatMap((head) => tails.map((tail) => [...head, ...tail])), [[]])

const isNamed = (node: { name?: ts.Node }, name: string): boolean =>
  node.name !== undefined && ts.isIdentifier(node.name) && node.name.text === name

/** What the calls in this file pass for a parameter, if no other file can call the function. */
function argumentsFor(owner: ts.SignatureDeclaration, index: number): ts.Expression[] {
  const declaration = ts.isVariableDeclaration(owner.parent) ? owner.parent : owner
  const name = declaration.name?.getText()
  const isShared = ts.isMethodDeclaration(owner)
    ? !name?.startsWith('#')
    : ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export
  if (!name || isShared) return []
  return descendants(owner.getSourceFile())
    .filter(ts.isCallExpression)
    .filter(({ expression }) => [name, `this.${name}`].includes(expression.getText()))
    .flatMap((call) => call.arguments[index] ?? owner.parameters[index]?.initializer ?? [])
}

/** The expressions that a constant or a parameter can stand for. */
function meanings({ text, parent }: ts.Identifier): ts.Expression[] {
  for (let scope = parent; scope; scope = scope.parent) {
    if (ts.isFunctionLike(scope)) {
      const index = scope.parameters.findIndex((parameter) => isNamed(parameter, text))
      if (index >= 0) return argumentsFor(scope, index)
    } else if (ts.isBlock(scope) || ts.isSourceFile(scope)) {
      const found = scope.statements
        .filter(ts.isVariableStatement)
        .flatMap(({ declarationList }) => declarationList.declarations)
        .find((declaration) => isNamed(declaration, text))
      if (found)
        return found.initializer && found.parent.flags & ts.NodeFlags.Const ? [found.initializer] : []
    }
  }
  return []
}

/**
 * Fragments are written out in the sentence that uses them, so that a translator sees it whole. `used` collects
 * the literals that went into the result.
 */
export function wordings(node: ts.Expression, used: Set<ts.Node>, path: ts.Node[] = []): Wording[] {
  if (path.includes(node)) return [[node]]
  const of = (inner: ts.Expression, into = used): Wording[] => wordings(inner, into, [...path, node])

  /** A sentence within a sentence stays a message of its own, and so does whatever has no words. */
  function inserted(value: ts.Expression): Wording[] {
    const literals = new Set<ts.Node>()
    const found = of(value, literals)
    const texts = found.map((wording) => outline(wording).trim())
    if (!texts.some((text) => /[a-z]/i.test(text)) || texts.some((text) => /^[A-Z].*[.?]$/s.test(text))) {
      return [[value]]
    }
    literals.forEach((literal) => used.add(literal))
    return found
  }

  if (ts.isStringLiteralLike(node) || ts.isTemplateExpression(node)) {
    if (path.length > 0) used.add(node)
    if (ts.isStringLiteralLike(node)) return [[node.text]]
    const spans = node.templateSpans.flatMap((span) => [inserted(span.expression), [[span.literal.text]]])
    return joined([[[node.head.text]], ...spans])
  }
  if (ts.isParenthesizedExpression(node)) return of(node.expression)
  if (ts.isConditionalExpression(node)) return [...of(node.whenTrue), ...of(node.whenFalse)]
  if (ts.isBinaryExpression(node) && ALTERNATIVES.includes(node.operatorToken.kind)) {
    return [...of(node.left), ...of(node.right)]
  }
  const found = ts.isIdentifier(node) ? meanings(node).flatMap((meaning) => of(meaning)) : []
  return found.length > 0 ? found : [[node]]
}
