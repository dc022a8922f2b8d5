import * as E from 'fp-ts/lib/Either.js'

/** The numbered rules of `verify` that the domain decides. Rule 1, on lines and seals, is the ledger's. */
export const RULE = { order: 2, plan: 3, lineage: 4, heldOut: 5, conclusion: 6, referee: 7 } as const

export interface Violation {
  readonly rule: number
  readonly cause: string
  /** Set where the event would spend more than the run's budget or the episode's cap. */
  readonly exhausts?: 'run' | 'episode'
}

/** The recorder refuses an event with a ruling, and the verifier checks it with the same one. */
export type Ruling = E.Either<Violation, undefined>

export const HOLDS: Ruling = E.right(undefined)

export function broken(rule: keyof typeof RULE, cause: string): Ruling {
  return E.left({ rule: RULE[rule], cause })
}
