import { join } from 'node:path'
import { runStudy } from '../index.ts'
import { scratch } from './scratch.ts'
import { newLedger } from './small-ledgers.ts'

/** Writes a study's file: a small plan, with `fields` added or replaced, around the body of `run`. */
export function studyFile(body: string, fields = '', prelude = ''): string {
  const source = [
    `import { blob, defineStudy, digest, range } from 'antelog'; ${prelude.replaceAll('\n', ' ')}`,
    `export default defineStudy({ ...{ name: 'trial', world: 'toy', arms: ['a'], seeds: [1] }, ${fields.replaceAll('\n', ' ')}${fields ? ',' : ''}`,
    `async run(run) {${body}\n} })`,
  ]
  return join(scratch({ 'trial.ts': source.join('\n') }), 'trial.ts')
}

/** Records such a study into a new ledger, on one worker. */
export async function recordTrial(body: string, fields = '', prelude = '') {
  const ledger = newLedger()
  const file = studyFile(body, fields, prelude)
  return { ledger, file, results: await runStudy(file, { ledger, workers: 1 }) }
}
