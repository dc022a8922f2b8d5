import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import {
  complaints,
  eventually,
  fact,
  lackingChromium,
  type Server,
  section,
  serve,
  visit,
} from '../testing/browser.ts'
import { antelog } from '../testing/command.ts'
import { logFile, recordRun } from '../testing/small-ledgers.ts'
import { TOKEN_HEADER } from './protocol.ts'

const PHOTO = join(import.meta.dirname, '../experiments/steering/earth-crops.png')
const SECRETS = /coarse|exhaustive|"fixed"|strategy|targetError|outsideError|predictedValues|salt/
const PAIR = 'run/steering-review'
const emptyLedger = () => recordRun('first', () => {})

function post(
  { url, origin }: Server,
  path: string,
  body: RequestInit['body'],
  token = new URL(url).searchParams.get('token')!,
) {
  const headers = { [TOKEN_HEADER]: token }
  return fetch(`${origin}/review/${path}`, { method: 'POST', body, headers, duplex: 'half' })
}

const reviewOf = async ({ origin }: Server) => (await fetch(`${origin}/api/review?a=${PAIR}`)).json()

test('the review records nothing without the token, or from a file that is no photograph', async () => {
  const ledger = await emptyLedger()
  const before = readFileSync(logFile(ledger), 'utf8')
  const server = await serve(ledger)
  for (const token of ['', 'guess'])
    expect((await post(server, 'start', readFileSync(PHOTO), token)).status).toBe(403)
  expect((await (await post(server, 'start', 'words')).json()).message).toContain(
    'cannot be read as an image',
  )
  expect(
    (await (await post(server, 'start?selection=0,0,9000,9000', readFileSync(PHOTO))).json()).message,
  ).toContain('reaches outside')
  expect(readFileSync(logFile(ledger), 'utf8')).toBe(before)
})

test('nothing unmasks a pair until a whole rating is recorded, and it is rated once', async () => {
  const ledger = await emptyLedger()
  const server = await serve(ledger)
  const started = await (await post(server, 'start', readFileSync(PHOTO))).text()
  const finish = (ratings: RequestInit['body']) => post(server, `finish?pair=${PAIR}`, ratings)
  for (const wrong of ['{"intendedChange":"A"}', '{', '""']) expect((await finish(wrong)).status).toBe(400)
  const withNoLength = (text: string) => new Blob([text]).stream()
  for (const long of [' '.repeat(5000), withNoLength(' '.repeat(5000))])
    expect((await finish(long)).status).toBe(413)
  const exported = await (await fetch(`${server.origin}/api/reviewExport`)).text()
  expect(exported).toContain('"state":"open"')
  for (const text of [started, exported, readFileSync(logFile(ledger), 'utf8')])
    expect(text).not.toMatch(SECRETS)

  const rating = '{"intendedChange":"A","outsidePreservation":"equal"}'
  expect(await (await finish(withNoLength(rating))).text()).toMatch(SECRETS)
  expect((await finish(rating)).status).toBe(409)
  expect(await reviewOf(server)).toMatchObject({ ratings: JSON.parse(rating), opensCommitment: true })
})

test('a pair that is open when the server is stopped is skipped and revealed', async () => {
  const ledger = await emptyLedger()
  const server = await serve(ledger)
  await post(server, 'start', readFileSync(PHOTO))
  expect(await server.stop()).toBe(0)
  expect(await reviewOf(await serve(ledger))).toMatchObject({
    state: 'revealed',
    ratings: null,
    opensCommitment: true,
  })
  expect((await antelog(['verify', ledger, '--json'])).json).toMatchObject({
    status: 'intact',
    unfinishedRuns: 0,
  })
})

describe.skipIf(lackingChromium)(`the photo review's page ${lackingChromium ?? ''}`, () => {
  test('imports a photograph, takes a drawn selection and two ratings, and then reveals', async () => {
    const server = await serve(await emptyLedger())
    const page = await visit(server.url)
    await page.evaluate(`{
      const original = fetch
      window.received = ''
      window.fetch = async (...args) => {
        const response = await original(...args)
        const text = await response.clone().text()
        received += text
        return response
      }
    }`)
    await page.getByRole('link', { name: 'Photo review' }).click()
    expect(page.url()).not.toContain('token')
    await page.locator('[type=file]').setInputFiles(PHOTO)
    const photo = page.locator('.photo')
    await photo.dragTo(photo, { sourcePosition: { x: 80, y: 70 }, targetPosition: { x: 40, y: 40 } })
    await page.getByRole('button', { name: 'Make a pair' }).click()
    await page
      .getByRole('group', { name: /intended change/ })
      .getByLabel('Equal')
      .check()
    await page
      .getByRole('group', { name: /outside/ })
      .getByLabel('Cannot judge')
      .check()
    expect(await page.evaluate('received')).toMatch(/commitment/)
    expect(await page.evaluate('received')).not.toMatch(SECRETS)

    await page.getByRole('button', { name: 'Record and reveal' }).click()
    expect(await fact(page, 'Commitment').innerText()).toBe('opened by this reveal')
    const { ratings, reveal, pair } = await reviewOf(server)
    expect(ratings).toEqual({ intendedChange: 'equal', outsidePreservation: 'cannot-judge' })
    expect([pair.selection.width, pair.selection.height].map((side) => Math.round(side / 5))).toEqual([8, 6])
    expect(await section(page, 'The reveal').locator('td:nth-child(2)').allInnerTexts()).toEqual([
      reveal.A.strategy,
      reveal.B.strategy,
    ])
  })

  test('says when its server is gone, and that the pair of a killed server cannot be revealed', async () => {
    const ledger = await emptyLedger()
    const killed = await serve(ledger)
    await post(killed, 'start', readFileSync(PHOTO))
    const stale = await visit(`${killed.url}#/review?name=${PAIR}`)
    await stale.getByRole('button', { name: 'Skip' }).waitFor()
    await killed.stop('SIGKILL')
    await eventually(() => stale.getByRole('alert').innerText()).toMatch(/server does not answer/)
    await stale.close()
    expect(complaints.splice(0).filter((text) => !text.includes('net::ERR_'))).toEqual([])

    const page = await visit(`${(await serve(ledger)).url}#/review?name=${PAIR}`)
    expect(await page.getByRole('alert').innerText()).toContain('cannot be rated or revealed here')
    expect(await page.getByRole('radio').count()).toBe(0)
  })
})
