import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../events/hash.ts'
import { antelog } from '../testing/command.ts'
import { rawEvents, rawLines } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'

async function run(check: string, ...flags: string[]) {
  const cwd = scratch({
    'word.txt': 'quiet',
    'node_modules/shout/index.js':
      'module.exports = (bytes) => Buffer.from(Buffer.from(bytes).toString().toUpperCase())',
    'study.ts': `import { defineStudy } from 'antelog'
      export default defineStudy({
        name: 'words', world: 'none', arms: ['a'], seeds: [1],
        params: { kept: 1, length: 0 }, files: { word: 'word.txt' },
        async check({ params, file, require }) { ${check} },
        run(run) { run.metric({ ...run.params, word: new TextDecoder().decode(run.file('loud')) }) },
      })`,
  })
  const ledger = join(cwd, '.antelog')
  const { status, stderr } = await antelog(['run', 'study.ts', '--ledger', ledger, ...flags], { cwd })
  return { ledger, status, stderr }
}

test('what check returns is frozen in place of the inputs', async () => {
  const { ledger, status } = await run(
    "return { params: { length: params.kept + file('word').length }, files: { loud: require('shout')(file('word')) } }",
    ...['--param', 'kept=2'],
  )
  expect(status).toBe(0)
  const { values } = [...rawEvents(ledger)].find(({ type }) => type === 'metric')!.data
  expect(values).toEqual({ kept: 2, length: 7, word: 'QUIET' })
  expect([...rawLines(ledger)].join()).not.toContain(sha256(Buffer.from('quiet')))
})

test.each([
  ["throw new Error('too quiet')", /words refuses its input: too quiet/],
  ["file('ward')", /no file "ward".*word/],
  ["return { files: { loud: 'text' } }", /check\.files\.loud: expected a Uint8Array/],
])('%s refuses the study and writes nothing', async (check, message) => {
  const { ledger, status, stderr } = await run(check)
  expect(stderr).toMatch(message)
  expect([status, existsSync(ledger)]).toEqual([2, false])
})
