import type { IncomingMessage } from 'node:http'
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
  let timer: NodeJS.Timeout | undefined
  try {
    // Node's own client costs less than `fetch`, and a referee is asked for every action.
    const { request: send } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'))
    const sending = send(url, { method: 'POST', headers: { 'content-type': type } })
    const response = new Promise<IncomingMessage>((resolve, reject) =>
      sending.on('response', resolve).on('error', reject),
    )
    timer = setTimeout(() => sending.destroy(new Error(`${timeoutMs / 1000} s have passed`)), timeoutMs)
    sending.end(body)
    const answer = await response
    return {
      status: answer.statusCode!,
      bytes: await readAtMost(answer, mostBytes, `the answer of ${party}`),
    }
  } catch (error) {
    if (error instanceof AntelogError) throw error
    const cause = redact(messageOf(error) || `${(error as NodeJS.ErrnoException).code}`)
    throw new AntelogError('refused', `${party} at ${url.origin} gave no answer: ${cause}. ${advice}`)
  } finally {
    clearTimeout(timer)
  }
}

export async function readAtMost(
  source: AsyncIterable<Uint8Array>,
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
