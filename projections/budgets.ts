// What was spent against what was frozen. Each line is of one unit, since unlike units cannot be added.
import { type Finding, judgeTest } from '../domain/claim.ts'
import { parseChecked } from '../domain/expression/parse.ts'
import { groupRows, type Labels, selectRows } from '../domain/expression/rows.ts'
import { childrenOf, type Expression, isTest, partsOf } from '../domain/expression/syntax.ts'
import { phaseOf, type RunLabels } from '../domain/schedule.ts'
import { sum } from '../domain/statistics.ts'
import { AntelogError } from '../events/errors.ts'
import type { Cost } from '../events/fields.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { CachedReader } from './cache/reader.ts'
import { quote } from './metrics.ts'
import { noSuch } from './no-such.ts'
import { checkExpression, checkSelector, type Rows, readRows } from './rows.ts'
import { readStudy } from './study.ts'
import type { RunRecord } from './tallies.ts'

export interface BudgetQuery {
  /** Labels of runs. By default `phase` and `arm` in a study, and otherwise `run`. */
  readonly by?: readonly string[]
  readonly where?: string
  /** Arms that should have spent the same of every unit, for each condition and seed. */
  readonly match?: readonly string[]
}

export interface BudgetLine {
  readonly unit: string
  readonly labels: Labels
  readonly runs: number
  /** The budgets of these runs together. Null where the plan sets no limit on one of them. */
  readonly frozen: number | null
  /** Without what is uncertain. */
  readonly spent: number
  /** Reserved by commits whose answers never came. */
  readonly uncertain: number
  /** What one run was charged, uncertain charges included. */
  readonly least: number
  readonly most: number
  /** The last event of each run, up to which it is counted. */
  readonly events: readonly EventName[]
  readonly uncertainEvents: readonly EventName[]
}

export interface Match extends Pick<Finding, 'test' | 'comparisons'> {
  /** The claim that asks for it, unless the query does. */
  readonly claim: string | undefined
  /** Null where a pair is broken or a run failed. */
  readonly holds: boolean | null
}

export interface Budgets {
  readonly by: readonly string[]
  readonly lines: readonly BudgetLine[]
  readonly matches: readonly Match[]
}

export function readBudgets(reader: CachedReader, target?: string, query: BudgetQuery = {}): Budgets {
  const rows = readRows(reader, target)
  const { study, dataset } = rows
  const by = query.by ?? (study ? [...(study.plan.phases.length > 1 ? ['phase'] : []), 'arm'] : ['run'])
  const selector = checkSelector(rows, query.where)
  for (const label of rows.streams.length > 0 ? [...by, ...selector.map(({ label }) => label)] : [])
    if (!dataset.runLabels.has(label)) throw noSuch("run's label", label, dataset.runLabels)
  const records = new Map(dataset.rows.map((row, index) => [row, rows.records[index]!]))
  const chosen = selectRows(dataset.rows, selector)
  const budgetOf = ({ run: { tally } }: RunRecord): Cost => {
    const id = reader.head(tally.stream).study
    const plan = id === undefined ? undefined : readStudy(reader, id).plan
    return plan ? phaseOf(plan, tally.labels as RunLabels).budget : {}
  }
  const groups = (by.length > 0 ? groupRows(chosen, by) : [{ labels: {}, rows: chosen }]).map((group) => ({
    labels: group.labels,
    runs: group.rows.map((row) => accountOf(reader, records.get(row)!, budgetOf(records.get(row)!))),
  }))
  const unitsOf = (runs: readonly Account[]): Set<string> =>
    new Set(runs.flatMap(({ budget, charged }) => [...budget.keys(), ...charged.keys()]))
  const units = [...unitsOf(groups.flatMap(({ runs }) => runs))].sort()
  const lines = groups
    .flatMap(({ labels, runs }) =>
      [...(study ? units : unitsOf(runs))].map((unit) => lineOf(unit, labels, runs)),
    )
    .sort((a, b) => (a.unit < b.unit ? -1 : Number(a.unit > b.unit)))
  const tallies = chosen.map((row) => records.get(row)!.run.tally)
  const matches = testsOf(rows, units, query.match).map(({ claim, test }): Match => {
    const { verdict, comparisons } = judgeTest(test, tallies, units)
    return { claim, test, holds: verdict === 'inconclusive' ? null : verdict === 'supported', comparisons }
  })
  return { by, lines, matches }
}

interface Account {
  readonly last: EventName
  readonly budget: ReadonlyMap<string, number>
  readonly charged: ReadonlyMap<string, number>
  readonly doubts: readonly { readonly event: EventName; readonly cost: ReadonlyMap<string, number> }[]
}

function accountOf(reader: CachedReader, { run, uncertain }: RunRecord, budget: Cost): Account {
  const { stream, spent } = run.tally
  const open = [...run.open].map(([rev, { reserve }]) => [rev, reserve] as const)
  return {
    last: formatEventName(stream, reader.head(stream).length - 1),
    budget: new Map(Object.entries(budget)),
    charged: spent,
    doubts: [...uncertain, ...open].map(([rev, cost]) => ({
      event: formatEventName(stream, rev),
      cost: new Map(Object.entries(cost)),
    })),
  }
}

function lineOf(unit: string, labels: Labels, runs: readonly Account[]): BudgetLine {
  const charged = runs.map((run) => run.charged.get(unit) ?? 0)
  const doubts = runs.flatMap((run) => run.doubts.filter(({ cost }) => cost.get(unit)))
  const uncertain = sum([0, ...doubts.map(({ cost }) => cost.get(unit)!)])
  const isLimited = runs.every(({ budget }) => budget.has(unit))
  return {
    ...{ unit, labels, runs: runs.length },
    frozen: isLimited ? sum(runs.map(({ budget }) => budget.get(unit)!)) : null,
    spent: sum(charged) - uncertain,
    uncertain,
    least: charged.reduce((a, b) => Math.min(a, b)),
    most: charged.reduce((a, b) => Math.max(a, b)),
    events: runs.map(({ last }) => last),
    uncertainEvents: doubts.map(({ event }) => event),
  }
}

function testsOf(
  rows: Rows,
  units: readonly string[],
  arms?: readonly string[],
): Pick<Match, 'claim' | 'test'>[] {
  if (!arms) {
    return (rows.study?.plan.claims ?? []).flatMap(({ name, test }) =>
      spendingTests(parseChecked(test)).map(({ text }) => ({ claim: name, test: text })),
    )
  }
  if (arms.length < 2) throw new AntelogError('bad-input', 'name at least two arms to match, such as a,b')
  const pairing = ['phase', 'condition', 'seed'].filter((label) => rows.dataset.runLabels.has(label))
  return units.flatMap((unit) => {
    const [first, ...others] = arms.map((arm) =>
      `\`spent.${unit}\`[arm=${quote(arm)}]`.replace(/^`([\w.]+)`/, '$1'),
    )
    return others.map((other) => {
      const same = `${first} == ${other}`
      const { text } = checkExpression(
        rows,
        pairing.length > 0 ? `all(${same} by ${pairing.join(', ')})` : same,
      )
      return { claim: undefined, test: text }
    })
  })
}

/** The parts of a claim that set arms against each other, and read nothing but what they spent. */
function spendingTests(part: Expression): Expression[] {
  if (part.kind === 'logic' && part.operator === 'and') return childrenOf(part).flatMap(spendingTests)
  const parts = partsOf(part)
  const reads = parts.filter(({ kind }) => kind === 'value' || kind === 'claim')
  const arms = parts.filter(
    (one) => one.kind === 'select' && one.selector.some(({ label }) => label === 'arm'),
  )
  const isOfSpending = reads.every((one) => one.kind === 'value' && one.name.startsWith('spent.'))
  const isEquality = parts.some((one) => one.kind === 'compare' && one.operator === '==')
  return isTest(part) && isOfSpending && isEquality && arms.length > 1 ? [part] : []
}
