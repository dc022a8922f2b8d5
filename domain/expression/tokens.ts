export class SyntaxFault extends Error {}

/** What other languages write, and what stands for it here. */
const FOREIGN_OPERATORS = [
  [/^&/, 'and'],
  [/^\|/, 'or'],
  [/^!(?!=)/, 'not'],
  [/^=(?![=<>])/, '=='],
] as const

/** Reads an expression's text from left to right. */
export class Tokens {
  at = 0

  constructor(readonly text: string) {
    this.take(/(?:)/y)
  }

  /** Takes what the sticky `pattern` matches here, and the white space after it. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at
    const token = pattern.exec(this.text)?.[0]
    if (token === undefined) return undefined
    this.at += token.length
    while (/\s/.test(this.text[this.at] ?? '')) this.at++
    return token
  }

  expect(pattern: RegExp, wanted: string): string {
    return this.take(pattern) ?? this.fail(`expected ${wanted}`)
  }

  fail(cause: string, at = this.at): never {
    const rest = this.text.slice(at, at + 20)
    const place = rest ? `column ${at + 1} (${JSON.stringify(rest)})` : 'the end'
    const meant = FOREIGN_OPERATORS.find(([pattern]) => pattern.test(rest))?.[1]
    throw new SyntaxFault(`${cause} at ${place}${meant ? `. Did you mean "${meant}"?` : ''}`)
  }

  since(start: number): string {
    return this.text.slice(start, this.at).trim()
  }
}
