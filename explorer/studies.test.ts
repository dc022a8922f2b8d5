// Walks each view in Chromium, on built-in studies that are recorded once.

import { statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { formatNumber } from '../events/numbers.ts'
import type { EventType } from '../events/types.ts'
import { LedgerReader, type StoredEvent } from '../ledger/reader.ts'
import { withStore } from '../ledger/stores/open.ts'
import type { Results } from '../projections/results.ts'
import {
  eventually,
  fact,
  go,
  lackingChromium,
  type Server,
  section,
  serve,
  visit,
} from '../testing/browser.ts'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { newLedger } from '../testing/small-ledgers.ts'
import type { Climate } from './page/worlds/glasshouse.ts'

const STUDIES = ['forage', 'steering-photo', 'nursery', 'nursery-pixels', 'habitat', 'maze', 'threshold']
const FORAGER = 'run/forage/mutation/foggy/0'
const ledger = newLedger()
const results: Record<string, Results> = {}
let server: Server

const eventsOf = <Type extends EventType>(stream: string, type: Type): Promise<StoredEvent<Type>[]> =>
  withStore(ledger, (store) => [...LedgerReader.open(store).events(stream, [type])])
const firstRun = (prefix: string): Promise<string> =>
  withStore(
    ledger,
    (store) =>
      [...LedgerReader.open(store).chain.streams.keys()].sort().find((name) => name.startsWith(prefix))!,
  )

/** With the last recorded value of each of the run's metrics. */
async function openAtEnd(prefix: string) {
  const name = await firstRun(prefix)
  const page = await visit(server.url)
  await go(page, 'run', { name })
  await page.getByRole('slider').press('End')
  const metrics = await eventsOf(name, 'metric')
  return { page, name, last: Object.assign({}, ...metrics.map(({ data }) => data.values)) }
}

describe.skipIf(lackingChromium)(`the explorer on recorded studies ${lackingChromium ?? ''}`, () => {
  beforeAll(async () => {
    for (const name of STUDIES)
      results[name] = (await antelog(['run', name, '--quick', '--json', '--ledger', ledger])).json
    server = await serve(ledger)
  })

  test('a study shows the verdicts and intervals that the command prints, and a dot leads to its events', async () => {
    const page = await visit(server.url)
    await page.getByRole('link', { name: 'forage', exact: true }).click()
    for (const { name, verdict } of results.forage.verdicts)
      expect(await page.getByRole('article', { name }).locator('h3 .mark').innerText()).toBe(verdict)
    expect(await fact(page, 'Held-out seeds').innerText()).toBe('none')
    const { contrasts } = results.forage.verdicts[0]
    const dots = page.locator('.intervals [aria-label=dot]').first().locator('a')
    await eventually(() => dots.count()).toBe(contrasts.flatMap(({ points }) => points).length)
    for (const { lower, upper } of contrasts)
      expect(await page.locator('.intervals').textContent()).toContain(
        `[${formatNumber(lower)}, ${formatNumber(upper)}]`,
      )

    await dots.last().dispatchEvent('click')
    const rows = section(page, 'It reads 2 values').locator('tbody tr')
    await rows.first().waitFor()
    const [mutation, random] = (await rows.locator('td:nth-child(3)').allInnerTexts()).map(Number)
    expect(mutation - random).toBe(contrasts.at(-1).points.at(-1).value)
    await rows.first().getByRole('link').last().click()
    expect(JSON.parse(await section(page, 'Data').locator('pre').innerText()).values.heldOut).toBe(mutation)
  })

  test('a cell of arms by conditions, of a table and of the budgets is what its events come to', async () => {
    const page = await visit(server.url)
    for (const part of ['Arms by conditions', 'Tables', 'Budgets']) {
      await go(page, 'study', { name: 'forage', metric: 'cargo' })
      const cell = section(page, part)
        .locator('a.figure')
        .nth(part === 'Tables' ? 0 : 5)
      const figure = Number(await cell.getAttribute('title'))
      await cell.click()
      await page.getByRole('heading', { name: /^It reads/ }).waitFor()
      const values = (await page.locator('td:nth-child(3)').allInnerTexts()).map(Number)
      const total = values.reduce((sum, value) => sum + value)
      expect(figure).toBeGreaterThan(0)
      expect(part === 'Budgets' ? total : total / values.length).toBeCloseTo(figure, 9)
    }
  })

  test('the evidence is that of a real verify', async () => {
    const { shown, notShown, events } = (await antelog(['verify', ledger, '--json'])).json
    const page = await visit(server.url)
    await eventually(() => page.getByTestId('check').innerText()).toBe(
      `Intact: ${formatNumber(events)} events`,
    )
    const said = (list: string) => page.getByLabel(list, { exact: true }).locator('dd').allInnerTexts()
    expect(await said('Shown')).toEqual(shown.map(({ says }) => says))
    expect(await said('Not shown')).toEqual(notShown.map(({ says }) => says))
  })

  test("a lineage pans, zooms, and shows a candidate's gate by mouse and by keyboard", async () => {
    const rejections = await eventsOf(FORAGER, 'rejection')
    const page = await visit(server.url)
    await go(page, 'run', { name: FORAGER })
    await page.getByRole('link', { name: 'Lineage' }).click()
    const graph = page.getByLabel('Lineage graph')
    await eventually(() => graph.getByRole('link').count()).toBe(17)
    expect(await graph.locator('.rollback').count()).toBe(rejections.length)

    const rejected = graph.getByRole('link', { name: /rejected/ })
    const chosen = page.getByRole('article', { name: 'Chosen candidate' })
    await rejected.first().click()
    await chosen.getByRole('heading', { name: `Rejection @${rejections[0].rev}` }).waitFor()
    expect(await chosen.locator('tbody tr').first().innerText()).toContain('promotionGain > 0.005')
    expect(await chosen.locator('tbody').innerText()).toContain('fails')
    await rejected.last().press('Enter')
    await chosen.getByRole('heading', { name: `Rejection @${rejections.at(-1).rev}` }).waitFor()

    const transforms = new Set()
    for (const move of [
      () => page.keyboard.press('ArrowLeft'),
      () => page.getByLabel('Zoom in').click(),
      () => graph.dragTo(graph, { targetPosition: { x: 20, y: 20 } }),
    ]) {
      await move()
      transforms.add(await graph.locator('> g').getAttribute('transform'))
    }
    expect(transforms.size).toBe(3)
  })

  test("the field ends with the recorded cargo, plays, and keeps its step in the view's URL", async () => {
    const { page, last } = await openAtEnd(FORAGER)
    await eventually(() => fact(page, 'Cargo').innerText()).toBe(last.cargo.toFixed(2))
    await page.getByRole('button', { name: 'Play' }).press('Enter')
    await eventually(
      async () => Number.parseInt(await fact(page, 'Tick').innerText(), 10) % 384,
    ).toBeGreaterThan(3)
    await page.getByRole('button', { name: 'Pause' }).click()
    const rev = await page.getByRole('slider').inputValue()
    await eventually(async () => page.url()).toMatch(new RegExp(`at=${rev}$`))
    await page.reload()
    expect(await page.getByRole('slider').inputValue()).toBe(rev)
    await page
      .getByRole('figure', { name: 'fittingScore' })
      .locator('[aria-label=line]')
      .waitFor({ state: 'attached' })
  })

  test('the glasshouse changes with the step, beside the recorded readings', async () => {
    const { page, name } = await openAtEnd('run/nursery/evaluate/retained')
    await eventually(() => fact(page, 'Step').innerText()).toBe('192')
    const { moisture } = (await eventsOf(name, 'receipt')).at(-1)!.data.consequence as Climate
    expect(await page.locator('.gauges span').first().innerText()).toBe(moisture.toFixed(2))
    const picture = () => page.getByRole('img', { name: 'The glasshouse' }).screenshot()
    const atEnd = await picture()
    await page.getByRole('slider').press('Home')
    await eventually(async () => (await picture()).equals(atEnd)).toBe(false)
    await go(page, 'run', { name: await firstRun('run/nursery-pixels/evaluate') })
    await eventually(() =>
      page.getByRole('img', { name: 'What the learner saw' }).locator('rect').count(),
    ).toBeGreaterThan(20)
  })

  test('the habitat shows ten branches at one tick', async () => {
    const { page, last } = await openAtEnd('run/habitat/branch/ensemble')
    const tick = `Tick ${last.habitat.tick + 96}`
    await eventually(() => page.locator('.branch', { hasText: tick }).count()).toBe(10)
    expect(await page.locator('.branch[aria-current=true]').innerText()).toContain(
      `${formatNumber(last.branchViable)}%`,
    )
  })

  test('the maze ends at its goal, and the image with its recorded error', async () => {
    const maze = await openAtEnd('run/maze/witness')
    await eventually(() => fact(maze.page, 'Goal').innerText()).toBe('reached')
    const { page, last } = await openAtEnd('run/steering-photo/coarse/large-offset')
    await eventually(() => fact(page, 'Target error').innerText()).toBe(formatNumber(last.targetError))
  })

  test('the interval shrinks to the hidden threshold', async () => {
    const { page, last } = await openAtEnd('run/threshold/score/midpoint')
    await eventually(() => fact(page, 'The answers leave').innerText()).toBe(
      `[${last.threshold}, ${last.threshold}]`,
    )
    expect(await page.locator('.threshold .left').count()).toBe(16 + 8 + 4 + 2 + 1)
    await page.getByLabel('Episode').selectOption({ index: 3 })
    await eventually(() => fact(page, 'The answers leave').innerText()).toBe('[0, 15]')
  })

  test('a comparison marks the divergence that the command names', async () => {
    const other = FORAGER.replace('mutation', 'random')
    const { first } = (await antelog(['diff', FORAGER, other, '--json', '--ledger', ledger])).json
    const page = await visit(server.url)
    await page.getByRole('link', { name: 'Compare' }).click()
    await page.locator('[name=a]').fill(FORAGER)
    await page.locator('[name=b]').fill(other)
    await page.keyboard.press('Enter')
    const marked = section(page, 'First divergence').locator('li[aria-current=true] a')
    await eventually(() => marked.allInnerTexts()).toEqual([
      first.a.event.replace(FORAGER, ''),
      first.b.event.replace(other, ''),
    ])
    await eventually(() =>
      page.getByRole('figure', { name: 'fittingScore' }).locator('[aria-label=line] path').count(),
    ).toBe(2)
  })

  test('every kind of view fits a narrow, dark window', async () => {
    const page = await visit(server.url, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' })
    const views: [string, Record<string, string>, string][] = [
      ['', {}, '.studies'],
      ['study', { name: 'habitat' }, '.seeds'],
      ['run', { name: FORAGER }, '.chart svg'],
      ['lineage', { name: FORAGER }, '.node'],
      ['compare', { a: FORAGER, b: 'run/forage/fixed/foggy/0' }, '.events'],
      ['event', { name: 'study/forage@0' }, 'pre'],
      ['review', {}, '.drop'],
    ]
    for (const [view, params, sign] of views) {
      await go(page, view, params)
      await page.locator(sign).first().waitFor()
      expect([view, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([view, 360])
    }
    const paper = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
    expect(await paper()).toBe('rgb(22, 24, 27)')
    await page.getByLabel('Switch between light and dark').click()
    expect(await paper()).toBe('rgb(253, 252, 249)')
  })

  test('a report shows the same views offline, and says what it left out', async () => {
    const file = join(scratch(), 'report.html')
    const { status, json } = await antelog(['report', ledger, '-o', file, '--max-size', '2', '--json'])
    expect(status).toBe(0)
    expect(statSync(file).size).toBeLessThanOrEqual(2 * 1024 * 1024)
    expect(json.studies.held).toBe(STUDIES.length)
    const page = await visit(pathToFileURL(file).href, { offline: true })
    expect(await section(page, 'About this report').innerText()).toContain(
      `${json.runs.total - json.runs.held} of ${json.runs.total} runs`,
    )
    expect(await page.getByTestId('check').innerText()).toBe('Report: intact when made')

    await page.getByRole('link', { name: 'forage', exact: true }).click()
    await page.locator('.intervals [aria-label=dot] a').first().dispatchEvent('click')
    await section(page, 'It reads 2 values').locator('tbody tr').first().getByRole('link').last().click()
    await page.getByRole('link', { name: 'See it in its run' }).click()
    await eventually(() => fact(page, 'Tick').innerText()).toBe('384')
    await page.getByRole('link', { name: 'Lineage' }).click()
    await page.getByLabel('Lineage graph').waitFor()
    await page.getByLabel('Views of this run').getByRole('link', { name: 'Compare' }).click()
    await section(page, 'First divergence').waitFor()
    await go(page, 'run', { name: 'run/forage/random/changed-home/2' })
    expect(await page.getByRole('alert').innerText()).toMatch(/report leaves that out/)
  })
})
