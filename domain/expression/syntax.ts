export type Arithmetic = '+' | '-' | '*' | '/'
export type Comparison = '<' | '<=' | '>' | '>=' | '==' | '!='

export const AGGREGATES = [
  'mean',
  'median',
  'sd',
  'sum',
  'min',
  'max',
  'lower',
  'upper',
  'count',
  'all',
  'any',
  'atLeast',
] as const
export type Aggregate = (typeof AGGREGATES)[number]

/** `label=a|b`, or with `negated`, `label!=a|b`. */
export interface Match {
  readonly label: string
  readonly values: readonly string[]
  readonly negated: boolean
}

export type Selector = readonly Match[]

export type Node =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'value'; readonly name: string }
  | { readonly kind: 'claim'; readonly name: string }
  | { readonly kind: 'select'; readonly of: Expression; readonly selector: Selector }
  /** `x[arm:=a]`. Its selector holds that one label and value. */
  | { readonly kind: 'counterpart'; readonly of: Expression; readonly selector: Selector }
  | { readonly kind: 'fallback'; readonly of: Expression; readonly value: number }
  | { readonly kind: 'negate' | 'abs' | 'sqrt' | 'not'; readonly of: Expression }
  | {
      readonly kind: 'arithmetic'
      readonly operator: Arithmetic
      readonly left: Expression
      readonly right: Expression
    }
  | {
      readonly kind: 'compare'
      readonly operator: Comparison
      readonly left: Expression
      readonly right: Expression
    }
  | {
      readonly kind: 'logic'
      readonly operator: 'and' | 'or'
      readonly left: Expression
      readonly right: Expression
    }
  | {
      readonly kind: 'aggregate'
      readonly name: Aggregate
      readonly of: Expression
      readonly by: readonly string[]
      /** The level of an interval, or the `k` of `atLeast`. */
      readonly amount: number
    }

/** A parsed expression, with the text that it came from. */
export type Expression = Node & { readonly text: string }

export function childrenOf(expression: Expression): Expression[] {
  if ('left' in expression) return [expression.left, expression.right]
  return 'of' in expression ? [expression.of] : []
}

/** The expression and all its parts. The parser bounds the depth. */
export function partsOf(expression: Expression): Expression[] {
  return [expression, ...childrenOf(expression).flatMap(partsOf)]
}

/** The labels that it selects or groups by. */
export function labelsOf(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) =>
    'selector' in part ? part.selector.map(({ label }) => label) : part.kind === 'aggregate' ? part.by : [],
  )
}

/** The units whose spending it reads. */
export function unitsOf(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) =>
    part.kind === 'value' && part.name.startsWith('spent.') ? [part.name.slice('spent.'.length)] : [],
  )
}

/** Whether it gives true or false, rather than a number. */
export function isTest(expression: Expression): boolean {
  if (expression.kind === 'select' || expression.kind === 'counterpart' || expression.kind === 'fallback')
    return isTest(expression.of)
  if (expression.kind === 'aggregate') return ['all', 'any', 'atLeast'].includes(expression.name)
  return ['compare', 'logic', 'not', 'claim'].includes(expression.kind)
}
