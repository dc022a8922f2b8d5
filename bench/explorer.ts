// Times the explorer in Chromium on a million events, with a warm cache. Needs ANTELOG_CHROMIUM.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { openLedger } from '../dist/index.js'
import { median } from './compare.ts'

const POINTS = 1_000_000
const ROUNDS = 5
/** Each view's URL, and what shows that it is drawn. */
const VIEWS = {
  'first screen': ['#/', 'table a'],
  'million-point chart': ['#/run?name=run/long', '[aria-label=line] path'],
}

using folder = mkdtempDisposableSync(join(tmpdir(), 'antelog-bench-'))
process.env.ANTELOG_KEY_FILE = join(folder.path, 'key.pem')
const path = join(folder.path, '.antelog')
const ledger = await openLedger(path)
const run = await ledger.startRun('long')
for (let step = 0; step < POINTS; step++)
  run.metric({ loss: step === 654_321 ? 9 : (step % 97) / 97 }, { step })
await run.finish()
await ledger.close()

const browser = await chromium.launch({ executablePath: process.env.ANTELOG_CHROMIUM })

/** A new server and a new tab each time, so the background check is running and nothing is in memory. */
async function sample(hash: string, sign: string): Promise<[startMs: number, drawMs: number]> {
  const page = await browser.newPage()
  const spawned = performance.now()
  const server = spawn(process.execPath, ['dist/antelog.js', 'ui', path, '--json'])
  const { url } = JSON.parse((await once(server.stdout, 'data'))[0])
  const startMs = performance.now() - spawned
  await page.addInitScript(`window.drawnMs = new Promise((resolve) => {
    const look = () => document.querySelector('${sign}') && resolve(performance.now())
    new MutationObserver(look).observe(document, { childList: true, subtree: true })
  })`)
  await page.goto(url + hash)
  const drawMs = await page.evaluate('window.drawnMs')
  await page.close()
  server.kill()
  await once(server, 'exit')
  return [startMs, Number(drawMs)]
}

for (const [name, [hash, sign]] of Object.entries(VIEWS)) {
  const samples: number[][] = []
  for (let round = 0; round <= ROUNDS; round++) samples.push(await sample(hash!, sign!))
  const [cold, ...warm] = samples
  const timesOf = (of: number[][]): string =>
    ['server', 'page']
      .map((part, at) => `${part} ${Math.round(median(of.map((one) => one[at]!)))} ms`)
      .join(', ')
  console.log(`${name}: ${timesOf(warm)} (the first time: ${timesOf([cold!])})`)
}
await browser.close()
