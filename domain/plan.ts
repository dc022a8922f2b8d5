import * as E from 'fp-ts/lib/Either.js'
import { LIMITS } from '../events/limits.ts'
import { suggest } from '../events/names.ts'
import { formatPath, type Path } from '../events/path.ts'
import type { Phase, Plan } from '../events/plan.ts'
import type { Mismatch } from '../events/validate.ts'
import { findRepeatedSeed } from '../seeds/namespaces.ts'
import { parseExpression, parseSelector, parseTest } from './expression/parse.ts'
import { type Expression, partsOf, type Selector } from './expression/syntax.ts'
import { RULE } from './ruling.ts'
import { countRuns, isHeldOut, seedsOf } from './schedule.ts'

export interface PlanFault extends Mismatch {
  readonly rule: number
}

/** A run's wall time, on its host's word. No replay gives it again, so only tables may read it. */
export const RUN_SECONDS = 'run.seconds'

type Faults = Generator<PlanFault>

/** What a plan's codec cannot say: that its parts agree with each other. Gives the first fault. */
export function checkPlan(plan: Plan): E.Either<PlanFault, Plan> {
  const first = faultsOf(plan).next()
  return first.done ? E.right(plan) : E.left(first.value)
}

function* faultsOf(plan: Plan): Faults {
  yield* repeats(['arms'], plan.arms, 1)
  yield* repeats(['conditions'], plan.conditions, 0)
  yield* repeats(
    ['phases'],
    plan.phases.map(({ name }) => name),
    1,
  )
  yield* repeats(
    ['claims'],
    plan.claims.map(({ name }) => name),
    0,
  )
  yield* seedFaults(plan)
  yield* unknowns(['privileged'], plan.privileged, plan.arms, 'arm')
  for (const [index, phase] of plan.phases.entries())
    yield* phaseFaults(plan, phase, plan.phases.slice(0, index))
  yield* sizeFaults(plan)
  yield* expressionFaults(plan)
  if (plan.timeoutSeconds === 0) yield fault(['timeoutSeconds'], 'expected 1 or more')
}

function* seedFaults(plan: Plan): Faults {
  yield* unknowns(['heldOut'], plan.heldOut, Object.keys(plan.seeds), 'seed namespace')
  for (const [namespace, seeds] of Object.entries(plan.seeds)) {
    if (seeds.length === 0) yield fault(['seeds', namespace], 'expected at least one seed')
  }
  const repeated = findRepeatedSeed(plan.seeds)
  if (!repeated) return
  const { seed, namespace, index, firstIn } = repeated
  const cause =
    firstIn === namespace ? 'is listed twice' : `is also in ${firstIn}, and namespaces must be disjoint`
  yield fault(
    ['seeds', namespace, index],
    `the seed ${seed} ${cause}`,
    firstIn === namespace ? RULE.plan : RULE.heldOut,
  )
}

function* phaseFaults(plan: Plan, phase: Phase, earlier: readonly Phase[]): Faults {
  const at = ['phases', phase.name]
  yield* unknowns([...at, 'seeds'], [phase.seeds], Object.keys(plan.seeds), 'seed namespace')
  const listed = plan.seeds[phase.seeds]!.length
  if (phase.firstSeeds === 0 || (phase.firstSeeds ?? 0) > listed)
    yield fault([...at, 'firstSeeds'], `expected from 1 to the ${listed} seeds of ${phase.seeds}`)
  yield* repeats([...at, 'arms'], phase.arms, 1)
  yield* repeats([...at, 'conditions'], phase.conditions, 0)
  yield* unknowns([...at, 'arms'], phase.arms, plan.arms, 'arm')
  yield* unknowns([...at, 'conditions'], phase.conditions, plan.conditions, 'condition')
  for (const [name, input] of Object.entries(phase.inputs)) {
    const path = [...at, 'inputs', name]
    yield* unknowns(
      [...path, 'phase'],
      [input.phase],
      earlier.map(({ name }) => name),
      'earlier phase',
    )
    const supplier = earlier.find(({ name }) => name === input.phase)!
    if (input.arm !== undefined)
      yield* unknowns([...path, 'arm'], [input.arm], supplier.arms, 'supplying arm')
    if (isHeldOut(plan, supplier) && !isHeldOut(plan, phase)) {
      yield fault(
        path,
        `the held-out phase ${supplier.name} cannot supply a phase that is not held out`,
        RULE.heldOut,
      )
    }
    if (
      input.match.includes('seed') &&
      (supplier.seeds !== phase.seeds ||
        supplier.together ||
        phase.together ||
        seedsOf(plan, supplier).length < seedsOf(plan, phase).length)
    ) {
      yield fault(
        [...path, 'match'],
        'to match by seed, both phases need one run for each seed of one namespace',
      )
    }
  }
}

function* sizeFaults(plan: Plan): Faults {
  let [runs, inputs] = [0, 0]
  for (const phase of plan.phases) {
    runs += countRuns(plan, phase)
    for (const input of Object.values(phase.inputs)) {
      const supplier = plan.phases.find(({ name }) => name === input.phase)!
      const values = { arm: supplier.arms, condition: supplier.conditions, seed: seedsOf(plan, supplier) }
      const shares = [...new Set(input.match)].reduce(
        (product, label) => product * (values[label].length || 1),
        1,
      )
      inputs += (countRuns(plan, phase) * countRuns(plan, supplier)) / shares
    }
  }
  if (runs > LIMITS.plannedRuns)
    yield fault(['phases'], `${runs} runs are more than the limit of ${LIMITS.plannedRuns}`)
  if (inputs > LIMITS.plannedInputs) {
    yield fault(['phases'], `${inputs} inputs are more than the limit of ${LIMITS.plannedInputs}`)
  }
}

function* expressionFaults(plan: Plan): Faults {
  for (const [lineage, gate] of Object.entries(plan.gates)) {
    yield* partFaults(plan, ['gates', lineage], parseTest(gate), [])
  }
  const claims: string[] = []
  for (const { name, test } of plan.claims) {
    yield* partFaults(plan, ['claims', name], parseTest(test), claims)
    claims.push(name)
  }
  for (const table of plan.tables) {
    const where = table.where === undefined ? E.right([]) : parseSelector(table.where)
    if (E.isLeft(where)) yield fault(['tables', table.name, 'where'], where.left)
    else yield* selectorFaults(plan, ['tables', table.name, 'where'], where.right)
    for (const { name, value } of table.columns) {
      yield* partFaults(plan, ['tables', table.name, 'columns', name], parseExpression(value), [])
    }
  }
}

function* partFaults(
  plan: Plan,
  path: Path,
  parsed: E.Either<string, Expression>,
  claims: readonly string[],
): Faults {
  if (E.isLeft(parsed)) return yield fault(path, parsed.left)
  for (const part of partsOf(parsed.right)) {
    if (part.kind === 'value' && part.name === RUN_SECONDS && path[0] !== 'tables')
      yield fault(path, `only a table may read ${RUN_SECONDS}, since a replay cannot check it`)
    if (part.kind === 'claim') yield* unknowns(path, [part.name], claims, 'earlier claim')
    if (part.kind === 'select' || part.kind === 'counterpart')
      yield* selectorFaults(plan, path, part.selector)
  }
}

function* selectorFaults(plan: Plan, path: Path, selector: Selector): Faults {
  for (const { label, values } of selector) {
    if (label === 'arm') yield* unknowns(path, values, plan.arms, label)
    if (label === 'condition') yield* unknowns(path, values, plan.conditions, label)
    if (label === 'phase')
      yield* unknowns(
        path,
        values,
        plan.phases.map(({ name }) => name),
        label,
      )
  }
}

function* repeats(path: Path, names: readonly string[], least: number): Faults {
  if (names.length < least) yield fault(path, 'expected at least one')
  const seen = new Set<string>()
  for (const name of names) {
    if (seen.has(name)) yield fault(path, `${JSON.stringify(name)} is listed twice`)
    seen.add(name)
  }
}

function* unknowns(path: Path, names: readonly string[], known: readonly string[], kind: string): Faults {
  const knownSet = new Set(known)
  for (const name of names.filter((name) => !knownSet.has(name))) {
    yield fault(path, `there is no ${kind} ${JSON.stringify(name)}.${suggest(name, known)}`)
  }
}

function fault(path: Path, cause: string, rule: number = RULE.plan): PlanFault {
  return { field: formatPath(path), cause, rule }
}
