// Makes and checks receipt files in process: `npm run build && npx tsx bench/receipts.ts [events]`.
import { mkdtempDisposableSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { openLedger, openReceipts } from '../dist/index.js'
import { checkReceipt } from '../dist/receipt.js'
import { median } from './compare.ts'

const EVENTS = Number(process.argv[2] ?? 10_000_000)
const [RUNS, ANSWERS, SAMPLES] = [4, 2000, 2000]

using folder = mkdtempDisposableSync(join(tmpdir(), 'antelog-bench-'))
process.env.ANTELOG_KEY_FILE = join(folder.path, 'key.pem')
const path = join(folder.path, '.antelog')

/** Runs that take turns, each turn a stretch of metrics and then a sealed action. */
async function record(): Promise<{ answers: string[]; metrics: string[] }> {
  const ledger = await openLedger(path)
  const runs = await Promise.all(Array.from({ length: RUNS }, () => ledger.startRun('bench')))
  const [answers, metrics]: [string[], string[]] = [[], []]
  for (let turn = 0; turn < ANSWERS; turn++) {
    const run = runs[turn % RUNS]
    const names = Array.from({ length: EVENTS / ANSWERS }, (_, step) => run.metric({ loss: step }))
    await run.act({ turn }, () => turn)
    metrics.push(names[Math.floor(Math.random() * names.length)])
    answers.push(names.at(-1).replace(/\d+$/, (rev: string) => Number(rev) + 2))
  }
  await ledger.close()
  return { answers, metrics }
}

function time<Item, Result>(title: string, items: readonly Item[], work: (item: Item) => Result): Result[] {
  const [before, took] = [process.cpuUsage(), [] as number[]]
  const results = items.map((item) => {
    const startedMs = performance.now()
    const result = work(item)
    took.push(performance.now() - startedMs)
    return result
  })
  const { user, system } = process.cpuUsage(before)
  console.log(
    `${title}: median ${median(took).toFixed(2)} ms, mean CPU ${((user + system) / 1000 / items.length).toFixed(2)} ms`,
  )
  return results
}

const named = await record()
using receipts = await openReceipts(path)
time('first receipt, which builds the index', ['ledger@0'], (name) => receipts.make(name))
console.log(`index: ${(statSync(join(path, 'cache/tree.1')).size / 1e6).toFixed(1)} MB`)
for (const [kind, names] of Object.entries(named)) {
  const drawn = Array.from({ length: SAMPLES }, () => names[Math.floor(Math.random() * names.length)]!)
  const texts = time(`make, ${kind}`, drawn, (name) => JSON.stringify(receipts.make(name)))
  time(`check, ${kind}`, texts, checkReceipt)
  console.log(`largest file, ${kind}: ${Math.max(...texts.map((text) => text.length))} bytes with its events`)
}
