export class SyntaxFault extends Error {}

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
    throw new SyntaxFault(`${cause} at ${rest ? `column ${at + 1} (${JSON.stringify(rest)})` : 'the end'}`)
  }

  since(start: number): string {
    return this.text.slice(start, this.at).trim()
  }
}
