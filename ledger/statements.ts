/** One kind of evidence, with what it means for this ledger. */
export interface Statement {
  readonly evidence: string
  readonly says: string
}

/** What a check has shown, and what it has not. Every report ends with both. */
export interface EvidenceReport {
  readonly shown: readonly Statement[]
  readonly notShown: readonly Statement[]
}

export type Judged = Statement & { readonly isShown: boolean }

export const shown = (evidence: string, says: string): Judged => ({ evidence, says, isShown: true })
export const notShown = (evidence: string, says: string): Judged => ({ evidence, says, isShown: false })

export function reportOf(statements: readonly Judged[]): EvidenceReport {
  const strip = ({ evidence, says }: Judged): Statement => ({ evidence, says })
  return {
    shown: statements.filter(({ isShown }) => isShown).map(strip),
    notShown: statements.filter(({ isShown }) => !isShown).map(strip),
  }
}
