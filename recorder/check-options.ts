import { AntelogError } from '../events/errors.ts'
import { suggest } from '../events/names.ts'
import { preview } from '../events/validate.ts'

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
  if (options === undefined || options === null) return
  const known = OPTIONS[call]
  if (typeof options !== 'object' || Array.isArray(options))
    throw new AntelogError(
      'bad-input',
      `${call} takes its options as { ${known.join(', ')} }, and got ${preview(options)}`,
    )
  for (const name in options) {
    if (known.includes(name)) continue
    const hint = suggest(name, known) || ` It has only these: ${known.join(', ')}`
    throw new AntelogError('bad-input', `${call} has no option ${JSON.stringify(name)}.${hint}`)
  }
}
