import type { Phase, Plan } from '../events/plan.ts'

export const RUN_LABELS = ['phase', 'arm', 'condition', 'seed'] as const

export type RunLabels = {
  readonly phase: string
  readonly arm: string
  readonly condition?: string
  readonly seed?: string
}

export interface PlannedRun {
  readonly stream: string
  readonly labels: RunLabels
  /** One, unless the phase runs its seeds together. */
  readonly seeds: readonly string[]
  /** The outputs that it takes, by output name and then in plan order. */
  readonly inputs: readonly { readonly stream: string; readonly name: string }[]
}

/** Every run of a plan, in plan order: by phase, then arm, then condition, then seed. */
export function scheduleRuns(plan: Plan, studyId: string): PlannedRun[] {
  const byPhase = new Map<string, PlannedRun[]>()
  for (const phase of plan.phases) {
    const suppliers = Object.keys(phase.inputs)
      .sort()
      .map((name) => suppliersOf(name, phase, byPhase))
    const seeds = seedsOf(plan, phase)
    const runs = labelsOf(phase, seeds).map((labels): PlannedRun => {
      const parts = [
        plan.phases.length > 1 ? phase.name : undefined,
        labels.arm,
        labels.condition,
        labels.seed,
      ]
      return {
        stream: `run/${studyId}/${parts.filter((part) => part !== undefined).join('/')}`,
        labels,
        seeds: labels.seed === undefined ? seeds : [labels.seed],
        inputs: suppliers.flatMap((supply) => supply(labels)),
      }
    })
    byPhase.set(phase.name, runs)
  }
  return [...byPhase.values()].flat()
}

export function countRuns(plan: Plan, phase: Phase): number {
  const seeds = phase.together ? 1 : seedsOf(plan, phase).length
  return phase.arms.length * Math.max(1, phase.conditions.length) * seeds
}

export function seedsOf(plan: Plan, phase: Phase): readonly string[] {
  return plan.seeds[phase.seeds]!.slice(0, phase.firstSeeds)
}

export function phaseOf(plan: Plan, labels: RunLabels): Phase {
  return plan.phases.find(({ name }) => name === labels.phase)!
}

export function isHeldOut(plan: Plan, phase: Phase): boolean {
  return plan.heldOut.includes(phase.seeds)
}

function labelsOf(phase: Phase, seeds: readonly string[]): RunLabels[] {
  const conditions = phase.conditions.length > 0 ? phase.conditions.map((condition) => ({ condition })) : [{}]
  const seedLabels = phase.together ? [{}] : seeds.map((seed) => ({ seed }))
  return phase.arms.flatMap((arm) =>
    conditions.flatMap((condition) =>
      seedLabels.map((seed) => ({ phase: phase.name, arm, ...condition, ...seed })),
    ),
  )
}

function suppliersOf(
  name: string,
  phase: Phase,
  byPhase: ReadonlyMap<string, readonly PlannedRun[]>,
): (taker: RunLabels) => PlannedRun['inputs'] {
  const input = phase.inputs[name]!
  const keyOf = (labels: RunLabels): string => input.match.map((label) => labels[label]).join('/')
  const byKey = new Map<string, { stream: string; name: string }[]>()
  for (const { stream, labels } of byPhase.get(input.phase) ?? []) {
    if (input.arm !== undefined && labels.arm !== input.arm) continue
    byKey.getOrInsert(keyOf(labels), []).push({ stream, name })
  }
  return (taker) => byKey.get(keyOf(taker)) ?? []
}
