import { once } from 'node:events'
import { type Browser, chromium, type Locator, type Page } from 'playwright-core'
import { afterAll, afterEach, expect } from 'vitest'
import { COMMAND, lacking, start } from './command.ts'

const CHROMIUM = process.env.ANTELOG_CHROMIUM ?? ''

/** Why a test that needs a browser must skip, if it must. */
export const lackingChromium = lacking(
  'ANTELOG_CHROMIUM, which `source .ci/setup/chromium.sh` installs and sets',
  CHROMIUM !== '',
)

/** A limit against hangs only. */
const PATIENCE_MS = 120_000

export interface Server {
  /** With the token. */
  url: string
  origin: string
  stop(signal?: NodeJS.Signals): Promise<number | null>
}

const servers: Server[] = []
const pages: Page[] = []
let browser: Promise<Browser> | undefined

/** What went wrong in any page. A test that expects some takes them out. */
export const complaints: string[] = []

/** Starts the built `antelog ui`, until the test file ends. */
export async function serve(ledger: string, ...flags: string[]): Promise<Server> {
  const { child, exit } = start(process.execPath, [COMMAND, 'ui', ledger, '--json', ...flags])
  const [printed] = await Promise.race([
    once(child.stdout!, 'data'),
    exit.then(({ stderr }) => [JSON.stringify({ stderr })]),
  ])
  const { url, stderr } = JSON.parse(printed)
  if (!url) throw new Error(`antelog ui ended: ${stderr}`)
  const stop = async (signal: NodeJS.Signals = 'SIGINT') => {
    child.kill(signal)
    return (await exit).status
  }
  servers.push({ url, origin: new URL(url).origin, stop })
  return servers.at(-1)!
}

/** A page that may raise no error or dialog, and ask nothing of anywhere but where it came from. */
export async function visit(url: string, options: Parameters<Browser['newPage']>[0] = {}): Promise<Page> {
  // WebGL is drawn in software where there is no graphics card.
  browser ??= chromium.launch({
    executablePath: CHROMIUM,
    args: ['--disable-quic', '--enable-unsafe-swiftshader'],
  })
  const page = await (await browser).newPage({ viewport: { width: 1120, height: 800 }, ...options })
  pages.push(page)
  page.setDefaultTimeout(PATIENCE_MS)
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()))
  page.on('pageerror', (error) => complaints.push(error.message))
  page.on('dialog', (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss())
  const home = url.startsWith('file:') ? url.split('#')[0]! : `${new URL(url).origin}/`
  page.on('request', (request) => {
    if (!request.url().startsWith(home) && !/^(blob|data):/.test(request.url()))
      complaints.push(`request: ${request.url()}`)
  })
  await page.goto(url)
  return page
}

export function go(page: Page, view: string, params: Record<string, string> = {}): Promise<unknown> {
  return page.evaluate(`location.hash = ${JSON.stringify(`#/${view}?${new URLSearchParams(params)}`)}`)
}

export function section(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true })
}

/** The value under a term, once it is on the page. */
export function fact(within: Page | Locator, term: string): Locator {
  return within.locator(`.facts dt:text-is("${term}") + dd`)
}

export function eventually<Value>(read: () => Promise<Value>) {
  return expect.poll(read, { timeout: PATIENCE_MS, interval: 100 })
}

afterEach(async () => {
  for (const page of pages.splice(0)) await page.close()
  expect(complaints.splice(0)).toEqual([])
})

afterAll(async () => {
  await (await browser)?.close()
  for (const server of servers.splice(0)) await server.stop()
})
