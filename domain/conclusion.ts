import { type Hash, sha256 } from '../events/hash.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf } from '../events/types.ts'
import { judgeClaims, verdictsOf } from './claim.ts'
import { broken, HOLDS, type Ruling } from './ruling.ts'
import type { Ending } from './start.ts'
import type { RunTally } from './tally.ts'

export interface FinishedRun extends Ending {
  readonly tally: RunTally
}

type Conclusion = DataOf<'study.concluded'>

/** The one conclusion that a study's finished runs, in plan order, allow. */
export function conclude(plan: Plan, runs: readonly FinishedRun[]): Conclusion {
  return {
    runs: Object.fromEntries(runs.map(({ tally, hash }) => [tally.stream, hash])),
    outcome: outcomeOf(runs.map(({ hash }) => hash)),
    verdicts: verdictsOf(
      judgeClaims(
        plan,
        runs.map(({ tally }) => tally),
      ),
    ),
  }
}

export function outcomeOf(lastHashes: readonly Hash[]): Hash {
  return sha256(Buffer.from(lastHashes.join(''), 'hex'))
}

export function checkConclusion(given: Conclusion, expected: Conclusion): Ruling {
  const run = firstDifference(given.runs, expected.runs)
  if (run) {
    if (run.expected === undefined)
      return broken('conclusion', `it lists ${run.key}, which is not a planned run`)
    if (run.given === undefined) return broken('conclusion', `it leaves out the planned run ${run.key}`)
    return broken(
      'conclusion',
      `it gives ${run.key} the last hash ${run.given}, but the run ends with ${run.expected}`,
    )
  }
  if (given.outcome !== expected.outcome) {
    return broken('conclusion', `its outcome is ${given.outcome}, but its runs give ${expected.outcome}`)
  }
  const claim = firstDifference(given.verdicts, expected.verdicts)
  if (!claim) return HOLDS
  const [said, found] = [claim.given ?? 'absent', claim.expected ?? 'not in the plan']
  return broken(
    'conclusion',
    `it says that the claim ${claim.key} is ${said}, but by the events it is ${found}`,
  )
}

function firstDifference(
  given: Readonly<Record<string, string>>,
  expected: Readonly<Record<string, string>>,
): { key: string; given?: string; expected?: string } | undefined {
  const [ours, theirs] = [new Map(Object.entries(expected)), new Map(Object.entries(given))]
  const key = [...ours.keys(), ...theirs.keys()].find((key) => ours.get(key) !== theirs.get(key))
  return key === undefined ? undefined : { key, given: theirs.get(key), expected: ours.get(key) }
}
