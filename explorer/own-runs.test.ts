// A user's own runs and studies in Chromium: odd values and names, a long series, a growing ledger, receipts.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { openLedger } from '../index.ts'
import {
  complaints,
  eventually,
  fact,
  go,
  lackingChromium,
  section,
  serve,
  visit,
} from '../testing/browser.ts'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { logFile, newLedger, recordRun, tamper } from '../testing/small-ledgers.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

const HOSTILE = '<img src=x onerror=alert(1)></script>'
const SEEDS = ['0', '9007199254740992', '9007199254740993', '18446744073709551615']

describe.skipIf(lackingChromium)(`the explorer on a user's own records ${lackingChromium ?? ''}`, () => {
  const ledger = newLedger()
  const urls = { live: '', report: '' }

  beforeAll(async () => {
    await recordRun(
      HOSTILE,
      async (run) => {
        await run.act(HOSTILE, () => ({ [HOSTILE]: 2n ** 64n - 1n, $num: 'NaN' }))
        for (const value of [1, Number.NaN, Infinity, -Infinity, -0, null]) run.metric({ [HOSTILE]: value })
        const a = run.candidate('A')
        const b = run.candidate('B', { parents: [a] })
        run.promote(b, { evidence: HOSTILE })
        const c = run.candidate('C', { parents: [a] })
        run.reject(c, { reason: HOSTILE })
        run.candidate('D', { parents: [b, c] })
        run.rollback(a, { reason: HOSTILE })
      },
      ledger,
    )
    const steps = [...Array(213).keys(), ...Array.from({ length: 101 }, (_, index) => 200 + index), 50]
    await recordRun(
      'resumed',
      (run) => steps.map((step, index) => run.metric({ loss: index }, { step })),
      ledger,
    )
    const file = studyFile(
      'run.metric({ score: 1 })',
      `title: ${JSON.stringify(HOSTILE)}, seeds: ${JSON.stringify(SEEDS)}`,
    )
    for (const version of [1, 2]) {
      writeFileSync(file, `${readFileSync(file)}\nglobalThis.version = ${version}`)
      expect((await antelog(['run', file, '--ledger', ledger])).status).toBe(0)
    }
    const report = join(scratch(), 'report.html')
    expect((await antelog(['report', ledger, '-o', report])).stdout).not.toContain('Left out')
    Object.assign(urls, { live: (await serve(ledger)).url, report: pathToFileURL(report).href })
  })

  describe.each(['live', 'report'])('%s', (kind) => {
    test('names and values stay text, and those of case 1 and case 17 stay distinct', async () => {
      const page = await visit(urls[kind])
      await section(page, 'Exploratory runs').getByRole('link', { name: HOSTILE }).click()
      await page.getByRole('heading', { name: HOSTILE }).waitFor()
      await page.getByText(`consequence: {$num: "NaN", ${HOSTILE}: 18446744073709551615}`).waitFor()
      const chart = page.getByRole('figure', { name: HOSTILE })
      const lanes = () => chart.locator('.lanes text').allTextContents()
      await eventually(async () => (await lanes()).sort()).toEqual([
        '-0',
        '-Infinity',
        'Infinity',
        'NaN',
        'missing',
      ])
      // Only 1 and -0 have a height. Null is not drawn as 0.
      expect(await chart.locator('.stage [aria-label=dot] circle').count()).toBe(2)
      expect(await page.locator('img').count()).toBe(0)

      await page.getByRole('link', { name: 'Lineage' }).click()
      const nodes = page.getByLabel('Lineage graph').getByRole('link')
      const statuses = async () =>
        Promise.all(
          (await nodes.all()).map(async (node) => (await node.getAttribute('aria-label'))!.split(': ')[1]),
        )
      await eventually(statuses).toEqual(['restored', 'rolled back', 'rejected', 'undecided'])
      await nodes.nth(2).click()
      await eventually(() => fact(page, 'Reason').innerText()).toBe(HOSTILE)
      expect(await page.locator('img').count()).toBe(0)
    })

    test('case 2: a study with no drawing keeps every digit of its seeds, and shows its versions', async () => {
      const page = await visit(urls[kind])
      await page.getByRole('link', { name: 'trial.2' }).click()
      await page.getByRole('heading', { name: HOSTILE }).waitFor()
      expect(await fact(page, 'Held-out seeds').innerText()).toBe('replication; trial had met 4 seeds')
      expect(await section(page, 'Other versions').getByRole('link').allInnerTexts()).toEqual(['trial'])
      expect(await fact(page, 'Changed from the version before').innerText()).toBe('code')
      await eventually(() => page.locator('.seeds a').allInnerTexts()).toEqual(SEEDS)
      await page.getByRole('link', { name: SEEDS[2] }).click()
      expect(await fact(page, 'seed').innerText()).toBe(SEEDS[2])
    })

    test('a receipt file is checked in the browser, and a changed one fails', async () => {
      const { stdout } = await antelog(['receipt', `run/${HOSTILE}@2`, '--ledger', ledger])
      const page = await visit(urls[kind])
      await page.getByRole('link', { name: 'Check a receipt' }).click()
      const give = (name: string, buffer: Buffer) =>
        page.locator('[type=file]').setInputFiles({ name, mimeType: 'application/json', buffer })
      await give('wide.json', Buffer.from(`\ufeff${stdout}`, 'utf16le'))
      await section(page, 'Intact: wide.json').getByText('committed, then sealed, then answered').waitFor()
      const changed = JSON.stringify(stdout.replace('18446744073709551615', '18446744073709551614'))
      const dataTransfer = await page.evaluateHandle(
        `{ const files = new DataTransfer(); files.items.add(new File([${changed}], 'changed.json')); files }`,
      )
      await page.dispatchEvent('h1', 'drop', { dataTransfer })
      await section(page, 'Failed: changed.json').waitFor()
      await give('half.json', Buffer.from(stdout.slice(0, 300)))
      await section(page, 'Not checked: half.json').waitFor()
    })
  })

  test('an event that is found by name gives a receipt file that the command accepts', async () => {
    const page = await visit(urls.live)
    await page.getByLabel('A study, run or event').fill('resumed@3')
    await page.keyboard.press('Enter')
    const saved = page.waitForEvent('download')
    await page.getByRole('button', { name: 'Save its receipt file' }).click()
    const file = join(scratch(), 'receipt.json')
    await (await saved).saveAs(file)
    expect((await antelog(['verify', file])).stdout).toContain('as run/resumed@3')
  })

  test('case 8: steps that go back are all drawn', async () => {
    const page = await visit(urls.live)
    await go(page, 'run', { name: 'run/resumed' })
    const strokes = async () =>
      Promise.all(
        (await page.locator('[aria-label=line] path').all()).map(
          async (path) => (await path.getAttribute('d'))!.match(/[ML]/g)!.length,
        ),
      )
    await eventually(strokes).toEqual([213, 101, 1])
    expect(await page.locator('.stage [aria-label=dot] circle').count()).toBe(1)
  })

  test('a move of the scrubber is kept when the address catches up with the move before it', async () => {
    const page = await visit(`${urls.live}#/run?name=run/resumed`)
    await page.evaluate(`addEventListener('hashchange', () => {
      const slider = Object.assign(document.querySelector('[type=range]'), { value: 7 })
      slider.dispatchEvent(new Event('input'))
    }, { once: true })`)
    await page.getByRole('slider').press('End')
    await eventually(async () => page.url()).toMatch(/at=7$/)
    await go(page, 'run', { name: 'run/resumed', at: '316' })
    await page.getByText('Event @316 of').waitFor()
  })

  test('case 18: a million points with one spike are drawn with the spike, from a small download', async () => {
    const long = await recordRun('long', (run) => {
      for (let step = 0; step < 1e6; step++)
        run.metric({ loss: step === 654_321 ? 1000 : step % 3 }, { step })
    })
    const server = await serve(long)
    const page = await visit(`${server.origin}/#/run?name=run/long`)
    const line = page.locator('[aria-label=line] path')
    const peaks = async () => {
      const points = [...(await line.getAttribute('d'))!.matchAll(/[ML]([\d.]+),([\d.]+)/g)].map(
        ([, x, y]) => [Number(x), Number(y)],
      )
      const [left, right] = [points[0][0], points.at(-1)![0]]
      return points.filter(([, y]) => y < 80).map(([x]) => (x - left) / (right - left))
    }
    expect(await peaks()).toEqual([expect.closeTo(0.654321, 4)])
    const bytes = await page.evaluate(
      "performance.getEntriesByType('resource').reduce((sum, entry) => sum + entry.decodedBodySize, 0)",
    )
    expect(bytes).toBeGreaterThan(10_000)
    expect(bytes).toBeLessThan(500_000)

    const stage = page.locator('.chart .stage')
    const { width } = (await stage.boundingBox())!
    const at = (share: number) => ({ x: 58 + share * (width - 70), y: 100 })
    await stage.dragTo(stage, { sourcePosition: at(0.6), targetPosition: at(0.7) })
    await eventually(peaks).toEqual([expect.closeTo(0.543, 1)])
    await page.close()
    await server.stop()
  })

  test('the page follows a study and a run as they are recorded', async () => {
    const file = studyFile('run.metric({ score: 1 })', 'seeds: [1, 2], claims: { scores: "all(score > 0)" }')
    const growing = newLedger()
    await antelog(['run', file, '--shard', '1/2', '--ledger', growing])
    const page = await visit(`${(await serve(growing)).origin}/#/study?name=trial`)
    await eventually(() => fact(page, 'Runs').innerText()).toBe('1 completed of 2 planned')
    expect(await section(page, 'Claims').innerText()).toContain('supports no claim yet')
    await antelog(['run', file, '--ledger', growing])
    await page.getByRole('heading', { name: 'scores supported' }).waitFor()

    const writer = await openLedger(growing)
    const run = await writer.startRun('going')
    await writer.flush()
    await go(page, '')
    await page.getByRole('link', { name: 'going' }).click()
    await page.getByRole('slider').waitFor()
    run.metric({ news: 42 })
    await writer.close()
    await page.locator('.events [aria-current=true]', { hasText: 'news: 42' }).waitFor()
  })

  test('failed runs are counted in the list, set apart in their study, and give its claim no figures', async () => {
    const { ledger: shaky } = await recordTrial(
      `run.metric({ score: 1 }); if (run.arm === 'b') throw new Error('diverged')`,
      `arms: ['a', 'b'], seeds: { tuning: [1, 2] }, heldOut: [],
      claims: { wins: 'lower(score[arm=a] - score[arm=b] by seed) > 0', scores: 'all(score[arm=a] > 0)' }`,
    )
    const page = await visit((await serve(shaky)).url)
    expect(await page.locator('.studies .note').innerText()).toBe('4 of 4 runs · 2 failed')
    expect(await page.locator('.verdicts li').allTextContents()).toEqual([
      'inconclusive wins',
      'supported scores',
    ])
    await page.getByRole('link', { name: 'trial' }).click()
    const claim = page.getByRole('article', { name: 'wins' })
    expect(await claim.innerText()).toContain('because run/trial/b/1 failed')
    expect(await claim.locator('.figure, .intervals').count()).toBe(0)
    await eventually(() => page.locator('.seeds > *').allInnerTexts()).toEqual(['1', '2', 'failed', '1', '2'])
    const parts = await page.getByLabel('Parts of this study').getByRole('button').allInnerTexts()
    expect(parts).toEqual(['Tables', 'Runs', 'Frozen plan', 'Evidence'])
  })

  test('an interval of no width is drawn with none', async () => {
    const { ledger: tied } = await recordTrial(
      'run.metric({ score: 1 })',
      `arms: ['a', 'b'], seeds: [1, 2], claims: { wins: 'lower(score[arm=a] - score[arm=b] by seed) > 0' }`,
    )
    const page = await visit(`${(await serve(tied)).origin}/#/study?name=trial`)
    const bar = page.locator('.intervals [aria-label=rule] a line')
    expect(await bar.getAttribute('x1')).toBe(await bar.getAttribute('x2'))
  })

  test('the page stops calling a ledger intact once its new events cannot be read', async () => {
    const growing = await recordRun('once', (run) => run.metric({ score: 1 }))
    const page = await visit((await serve(growing)).url)
    await eventually(() => page.getByTestId('check').innerText()).toMatch(/^Intact/)
    appendFileSync(logFile(growing), readFileSync(logFile(growing)))
    await eventually(() => page.getByTestId('check').innerText()).toBe('Could not be checked')
    expect(await page.getByRole('alert').first().innerText()).toMatch(/position \d+/i)
    expect(await page.getByLabel('Shown', { exact: true }).count()).toBe(0)
    await page.close()
    expect(complaints.splice(0).filter((text) => !text.includes('status of 400'))).toEqual([])
  })

  test('the page shows no evidence before a check, and none that the check did not cover', async () => {
    const page = await visit(urls.live)
    await page.getByLabel('Shown', { exact: true }).waitFor()
    const status = await (await fetch(new URL('/api/status', urls.live))).json()
    await page.route('**/api/status*', (route) =>
      route.fulfill({ json: { ...status, events: status.events + 2 } }),
    )
    await page.getByText('Not checked yet: 2 later events').waitFor()
    await page.route('**/api/status*', (route) => route.fulfill({ json: { ...status, check: undefined } }))
    await page.getByText('Nothing is checked yet').waitFor()
    expect(await page.getByLabel('Shown', { exact: true }).count()).toBe(0)
  })

  test("a ledger that contradicts the reader's checkpoint is not called intact", async () => {
    const [mine, other] = [await recordRun('once', () => {}), await recordRun('once', () => {})]
    const page = await visit((await serve(mine, '--checkpoint', join(other, 'checkpoint'))).origin)
    await eventually(() => page.getByTestId('check').innerText()).toBe('Contradicted')
    expect(await page.getByRole('alert').first().innerText()).toContain('another ledger')
  })

  test('damage behind the cache is found, and said above every view', async () => {
    const damaged = await recordRun('once', (run) => run.metric({ score: 111 }))
    const server = await serve(damaged)
    tamper(damaged, '"score":111', '"score":999')
    const page = await visit(`${server.origin}/#/run?name=run/once`)
    await eventually(() => page.getByTestId('check').innerText()).toBe('Damaged')
    expect(await page.getByRole('alert').first().innerText()).toContain('nothing on this page is vouched for')
  })
})
