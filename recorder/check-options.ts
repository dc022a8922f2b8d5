import { checkOptionNames } from '../events/options.ts'

const INTENT = ['state', 'reserve']
const DECISION = ['evidence', 'reason']

const OPTIONS = {
  startRun: ['labels'],
  act: [...INTENT, 'cost'],
  probe: [...INTENT, 'cost'],
  metric: ['step'],
  candidate: ['parents', 'lineage'],
  promote: DECISION,
  reject: DECISION,
  rollback: ['reason'],
  episode: ['cap'],
  finish: ['error'],
  world: ['args', 'seedIndex', 'from'],
  'world.act': INTENT,
  'world.probe': INTENT,
  annotate: ['cost', 'executed', 'privileged'],
}

/** Nothing checks a study's types before it runs, and a mistyped option would be left out of the record unseen. */
export function checkOptions(call: keyof typeof OPTIONS, options: unknown): void {
  if (options !== undefined && options !== null) checkOptionNames(call, OPTIONS[call], options)
}
