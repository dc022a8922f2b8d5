import * as E from 'fp-ts/lib/Either.js'
import { AntelogError } from '../../events/errors.ts'
import { LIMITS } from '../../events/limits.ts'
import {
  AGGREGATES,
  type Aggregate,
  type Arithmetic,
  type Comparison,
  type Expression,
  isTest,
  type Match,
  type Node,
  type Selector,
} from './syntax.ts'
import { SyntaxFault, Tokens } from './tokens.ts'

const NUMBER = /\d+(\.\d+)?(e[+-]?\d+)?/iy
const SIGNED_NUMBER = /-?\d+(\.\d+)?(e[+-]?\d+)?/iy
const LEADING_AMOUNT = /\d+(\.\d+)?(?=\s*,)/y
const NAME = /[\p{L}_][\p{L}\p{M}\p{N}_.]*|`[^`]+`/uy
const LABEL_VALUE = /[\p{L}\p{M}\p{N}_.+-]+|'[^']*'|"[^"]*"/uy
const COUNTERPART = new RegExp(`\\[(?=\\s*(${NAME.source})\\s*:=)`, 'uy')
const DEFAULT_LEVEL = 0.95
const MOST_TERMS = 1000

const keyword = (word: string): RegExp => new RegExp(`${word}(?![\\p{L}\\p{N}_.])`, 'uy')
const [AND, OR, NOT, BY] = [keyword('and'), keyword('or'), keyword('not'), keyword('by')]

/** The grammar and its meaning are in docs/format-plan.md. On the left is the cause, with its column. */
export function parseExpression(text: string): E.Either<string, Expression> {
  return parseWhole(text, (parser) => parser.disjunction())
}

/** As `parseExpression`, for one that must give true or false. */
export function parseTest(text: string): E.Either<string, Expression> {
  return parseWhole(text, (parser) => {
    const expression = parser.disjunction()
    // In `a = b`, the fault is the `=`, and not that `a` is no test.
    parser.end()
    return parser.test(expression, 0)
  })
}

/** What stands between a selector's brackets: `arm=a, condition=b|c`. */
export function parseSelector(text: string): E.Either<string, Selector> {
  return parseWhole(text, (parser) => parser.selector())
}

/** For an expression of a plan that `checkPlan` has passed. */
export function parseChecked(text: string): Expression {
  const parsed = parseExpression(text)
  if (E.isLeft(parsed))
    throw new AntelogError('bad-input', `the expression ${JSON.stringify(text)} is wrong: ${parsed.left}`)
  return parsed.right
}

function parseWhole<Result>(text: string, rule: (parser: Parser) => Result): E.Either<string, Result> {
  if (text.length > LIMITS.expressionLength)
    return E.left(`it is longer than ${LIMITS.expressionLength} characters`)
  try {
    const parser = new Parser(text)
    const result = rule(parser)
    parser.end()
    return E.right(result)
  } catch (error) {
    if (error instanceof SyntaxFault) return E.left(error.message)
    throw error
  }
}

/** Recursive descent: one method for each level of precedence, from the loosest. */
class Parser extends Tokens {
  private depth = 0
  private terms = 0

  disjunction(): Expression {
    if (++this.depth > LIMITS.nesting) this.fail(`it is nested more than ${LIMITS.nesting} levels deep`)
    const expression = this.logic(OR, 'or', () => this.logic(AND, 'and', () => this.negation()))
    this.depth--
    return expression
  }

  test(expression: Expression, start: number): Expression {
    return isTest(expression)
      ? expression
      : this.fail('expected a test, such as "score > 0", and not a number,', start)
  }

  end(): void {
    this.expect(/$/y, 'an operator or the end')
  }

  selector(): Selector {
    const matches: Match[] = []
    do {
      const label = this.name('a label')
      const negated = this.expect(/!=|==?/y, '"=" or "!="') === '!='
      const values: string[] = []
      do values.push(this.labelValue())
      while (this.take(/\|/y))
      matches.push({ label, values, negated })
    } while (this.take(/,/y))
    return matches
  }

  private logic(word: RegExp, operator: 'and' | 'or', operand: () => Expression): Expression {
    const start = this.at
    let left = operand()
    while (this.take(word)) {
      const rightStart = this.at
      left = this.node(start, {
        kind: 'logic',
        operator,
        left: this.test(left, start),
        right: this.test(operand(), rightStart),
      })
    }
    return left
  }

  private negation(): Expression {
    const start = this.at
    if (this.take(NOT)) return this.node(start, { kind: 'not', of: this.test(this.comparison(), start) })
    return this.comparison()
  }

  private comparison(): Expression {
    const start = this.at
    const sum = (): Expression =>
      this.arithmetic(/[+-]/y, () => this.arithmetic(/[*/]/y, () => this.signed()))
    const left = sum()
    const operator = this.take(/[<>]=?|[=!]=/y) as Comparison | undefined
    return operator ? this.node(start, { kind: 'compare', operator, left, right: sum() }) : left
  }

  private arithmetic(operators: RegExp, operand: () => Expression): Expression {
    const start = this.at
    let left = operand()
    for (let operator = this.take(operators); operator; operator = this.take(operators)) {
      left = this.node(start, {
        kind: 'arithmetic',
        operator: operator as Arithmetic,
        left,
        right: operand(),
      })
    }
    return left
  }

  private signed(): Expression {
    const start = this.at
    return this.take(/-/y) ? this.node(start, { kind: 'negate', of: this.narrowed() }) : this.narrowed()
  }

  private narrowed(): Expression {
    const start = this.at
    let of = this.term()
    for (;;) {
      if (this.take(COUNTERPART)) {
        const label = this.name('a label')
        this.take(/:=/y)
        const selector = [{ label, values: [this.labelValue()], negated: false }]
        this.expect(/]/y, '"]"')
        of = this.node(start, { kind: 'counterpart', of, selector })
      } else if (this.take(/\[/y)) {
        const selector = this.selector()
        this.expect(/]/y, '"," or "]"')
        of = this.node(start, { kind: 'select', of, selector })
      } else if (this.take(/\?\?/y)) {
        of = this.node(start, { kind: 'fallback', of, value: Number(this.expect(SIGNED_NUMBER, 'a number')) })
      } else return of
    }
  }

  private term(): Expression {
    const start = this.at
    const number = this.take(NUMBER)
    if (number) return this.node(start, { kind: 'number', value: Number(number) })
    if (this.take(/\(/y)) return this.closed(this.disjunction())
    const name = this.name('a number, a name or "("')
    if (this.take(/\(/y)) return this.node(start, this.closed(this.call(name, start)))
    if (name.startsWith('claim.'))
      return this.node(start, { kind: 'claim', name: name.slice('claim.'.length) })
    return this.node(start, { kind: 'value', name })
  }

  private call(callee: string, start: number): Node {
    if (callee === 'abs' || callee === 'sqrt') return { kind: callee, of: this.disjunction() }
    const name = callee as Aggregate
    if (!AGGREGATES.includes(name))
      this.fail(`expected a function (${AGGREGATES.join(', ')}, abs or sqrt), and not ${callee},`, start)
    const isBound = name === 'lower' || name === 'upper'
    const amount = this.amount(name, isBound)
    const argumentStart = this.at
    const of = this.disjunction()
    if (name === 'all' || name === 'any' || name === 'atLeast') this.test(of, argumentStart)
    const by: string[] = []
    if (this.take(BY)) {
      do by.push(this.name('a label'))
      while (this.take(/,/y))
    }
    return { kind: 'aggregate', name, of, amount, by: isBound && by.length === 0 ? ['seed'] : by }
  }

  private amount(name: Aggregate, isBound: boolean): number {
    if (!isBound && name !== 'atLeast') return 0
    const start = this.at
    const given = this.take(LEADING_AMOUNT)
    if (given) this.take(/,/y)
    const amount = Number(given ?? DEFAULT_LEVEL)
    if (isBound && !(amount > 0 && amount < 1))
      this.fail('expected a level between 0 and 1, such as 0.95,', start)
    if (!isBound && !(Number.isInteger(amount) && amount > 0))
      this.fail('expected a count, as in atLeast(2, …),', start)
    return amount
  }

  private closed<Inner>(inner: Inner): Inner {
    this.expect(/\)/y, '")"')
    return inner
  }

  private name(wanted: string): string {
    return this.expect(NAME, wanted).replaceAll('`', '')
  }

  private labelValue(): string {
    return this.expect(LABEL_VALUE, "a label's value").replace(/^['"]|['"]$/g, '')
  }

  private node(start: number, node: Node): Expression {
    if (++this.terms > MOST_TERMS) this.fail(`it has more than ${MOST_TERMS} terms`)
    return { ...node, text: this.since(start) }
  }
}
