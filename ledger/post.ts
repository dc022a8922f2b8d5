import { AntelogError, messageOf } from '../events/errors.ts'
import { formatBytes } from '../events/limits.ts'
import { redact } from '../events/redact.ts'

export interface Post {
  /** Who answers, as a message names it. */
  readonly party: string
  readonly type: string
  readonly body: string | Uint8Array
  readonly mostBytes: number
  readonly timeoutMs: number
  /** What to do where no answer comes. */
  readonly advice: string
}

export function parseHttpUrl(text: string | URL, party: string): URL {
  const url = URL.canParse(`${text}`) ? new URL(text) : undefined
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new AntelogError(
    'bad-input',
    `expected an http:// or https:// URL for ${party}, got ${redact(`${text}`)}`,
  )
}

/** One HTTP request, bounded in time and size. It goes to `url` alone, and follows no redirect. */
export async function post(url: URL, request: Post): Promise<{ status: number; bytes: Buffer }> {
  const { party, type, body, mostBytes, timeoutMs, advice } = request
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': type },
      body: body as string,
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    })
    const bytes = await readAtMost(response.body ?? [], mostBytes, `the answer of ${party}`)
    return { status: response.status, bytes }
  } catch (error) {
    if (error instanceof AntelogError) throw error
    const cause = redact(messageOf((error as Error).cause ?? error))
    throw new AntelogError('refused', `${party} at ${url.origin} gave no answer: ${cause}. ${advice}`)
  }
}

export async function readAtMost(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  mostBytes: number,
  what: string,
): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of source) {
    bytes += chunk.length
    if (bytes > mostBytes)
      throw new AntelogError('over-limit', `${what} is larger than ${formatBytes(mostBytes)}`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
