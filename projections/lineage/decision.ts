import * as E from 'fp-ts/lib/Either.js'
import { applyGate, type Check, type Citable, type Gates, noteMetric } from '../../domain/gate.ts'
import { decodeValue } from '../../events/decode.ts'
import { type EventName, formatEventName } from '../../events/names.ts'
import type { DataOf } from '../../events/types.ts'
import type { Entry } from './entries.ts'

export interface Decision {
  readonly event: EventName
  readonly type: 'promotion' | 'rejection'
  readonly reason: string | undefined
  /** As it was recorded. */
  readonly evidence: unknown
  /** The run's earlier metrics that the evidence names. */
  readonly cited: readonly { readonly event: EventName; readonly values: Readonly<Record<string, unknown>> }[]
  /** The frozen gate, if the lineage has one, and each of its comparisons: the evidence against a threshold. */
  readonly gate: string | undefined
  readonly checks: readonly Check[]
}

const NO_CHECKS = Object.freeze([])

/** The gate is applied again, by the rule that `verify` uses, to show its working. */
export function decisionOf(
  stream: string,
  { type, rev, lineage, reason, evidence: text, cited }: Entry & { type: 'promotion' | 'rejection' },
  gates: Gates | undefined,
): Decision {
  const metrics = cited.map((metric) => ({
    rev: metric.rev,
    data: decodeValue(metric.data) as DataOf<'metric'>,
  }))
  const evidence = text === undefined ? undefined : decodeValue(text)
  const gate = gates?.byLineage.get(lineage)
  let checks: readonly Check[] = NO_CHECKS
  if (gate) {
    const citable: Citable = { stream, rows: new Map(), worldSide: new Set() }
    for (const metric of metrics) noteMetric(citable, gates!, metric.data, metric.rev)
    const judgement = applyGate(gate, citable, evidence, rev)
    if (E.isRight(judgement)) checks = judgement.right.checks
  }
  return {
    event: formatEventName(stream, rev),
    type,
    reason,
    evidence,
    cited: metrics.map((metric) => ({
      event: formatEventName(stream, metric.rev),
      values: metric.data.values,
    })),
    gate: gate?.text,
    checks,
  }
}
