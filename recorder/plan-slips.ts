// Plans that are valid, but surely not what was meant. Each would show only once the seeds are spent, or never.
import { BUILT_IN_UNITS } from '../domain/budget.ts'
import { parseChecked } from '../domain/expression/parse.ts'
import { findPooledValue } from '../domain/expression/pooling.ts'
import { labelsOf, unitsOf } from '../domain/expression/syntax.ts'
import { RUN_LABELS } from '../domain/schedule.ts'
import type { Cost } from '../events/fields.ts'
import { formatPath, type Path } from '../events/path.ts'
import type { Plan } from '../events/plan.ts'
import { planError } from './plan-error.ts'

/** `sharedBudget` is what the author wrote once for every phase. */
export function checkSlips(plan: Plan, sharedBudget: Cost): void {
  checkUnlike(Object.keys(sharedBudget), BUILT_IN_UNITS, ['budget'])
  for (const { name, budget } of plan.phases)
    checkUnlike(Object.keys(budget), BUILT_IN_UNITS, ['phases', name, 'budget'])
  for (const { name, by } of plan.tables) checkUnlike(by, RUN_LABELS, ['tables', name, 'by'])
  for (const { name, test } of plan.claims) {
    const expression = parseChecked(test)
    checkUnlike(unitsOf(expression), BUILT_IN_UNITS, ['claims', name])
    checkUnlike(labelsOf(expression), RUN_LABELS, ['claims', name])
    const pooled = findPooledValue(expression, plan)?.text
    if (pooled === undefined) continue
    const phases = plan.phases.map((phase) => phase.name)
    throw planError(
      formatPath(['claims', name]),
      `${pooled} would mix held-out runs with others. Name the phases to read, as in ${pooled}[phase=${phases.at(-1)}]`,
    )
  }
}

function checkUnlike(names: readonly string[], builtIn: readonly string[], path: Path): void {
  const stemOf = (name: string): string => name.toLowerCase().replace(/s$/, '')
  for (const name of names) {
    const meant = builtIn.find((known) => known !== name && stemOf(known) === stemOf(name))
    if (meant) throw planError(formatPath(path), `"${name}" is too like the built-in "${meant}". Write that`)
  }
}
