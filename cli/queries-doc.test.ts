import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'
import { antelog, start } from '../testing/command.ts'
import { rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'

const PAGE = readFileSync(new URL('../docs/queries.md', import.meta.url), 'utf8')
const EXAMPLE = /```(sh|js|text)\n(.*?)```|\| `(antelog [^`]+)`/gs
const cwd = scratch()

const argumentsOf = (line: string) =>
  [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(1)

it('every example of docs/queries.md runs, and prints what the page shows', async () => {
  mkdirSync(join(cwd, 'node_modules'))
  symlinkSync(fileURLToPath(new URL('..', import.meta.url)), join(cwd, 'node_modules/antelog'), 'junction')
  let [last, count] = ['', 0]
  for (const [, kind = 'sh', block, inline] of PAGE.matchAll(EXAMPLE)) {
    if (kind === 'text') expect(last).toBe(block)
    if (kind === 'js') writeFileSync(join(cwd, 'example.mjs'), block)
    for (const line of kind === 'sh' ? (block ?? inline).trim().split('\n') : kind === 'js' ? [block] : []) {
      const exit = await (kind === 'js'
        ? start(process.execPath, ['example.mjs'], { cwd }).exit
        : antelog(argumentsOf(line), { cwd }))
      expect(exit.status, `${line}\n${exit.stderr}`).toBe(0)
      last = exit.stdout
      count++
    }
  }
  expect(count).toBeGreaterThan(30)
})

it("the forager protocol's tables agree with a recount of the events", async () => {
  const runs = [...rawRuns(join(cwd, '.antelog'))].filter(([stream]) => stream.startsWith('run/forage/'))
  const commands = [...PAGE.matchAll(/\| (?:Work|Held-out reward|Forgetting) +\| `(.+)`/g)]
  expect(commands).toHaveLength(3)
  for (const [, command] of commands) {
    const { columns, rows } = (await antelog([...argumentsOf(command), '--json'], { cwd })).json
    expect(rows).toHaveLength(16)
    for (const { labels, values, events } of rows) {
      const group = runs.filter(([stream]) => stream.includes(`/${labels.arm}/${labels.condition}/`))
      for (const [column, name] of columns.entries()) {
        const lasts = group.map(
          ([, run]) => run.findLast(({ type, data }) => type === 'metric' && name in data.values)!,
        )
        expect(values[column]).toBeCloseTo(
          lasts.reduce((total, { data }) => total + data.values[name], 0) / 3,
          9,
        )
        expect(events[column].sort()).toEqual(lasts.map(({ stream, rev }) => `${stream}@${rev}`).sort())
      }
    }
  }
})
