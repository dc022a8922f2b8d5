import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as E from 'fp-ts/lib/Either.js'
import { AntelogError, reportError, reviveError } from '../../events/errors.ts'
import { fields, listOf, recordOf, Text } from '../../events/fields.ts'
import { formatBytes } from '../../events/limits.ts'
import { preview, validate } from '../../events/validate.ts'
import { LineNames } from './line-names.ts'
import type { ServedRun } from './served-run.ts'
import {
  formatRefusal,
  formatReply,
  LINE_BYTES,
  mayHoldTags,
  PROTOCOL,
  parseRequest,
  type Request,
  readTags,
} from './wire.ts'

/** What stands behind a pipe: a ledger, the replay of a command, or one planned run. */
export interface PipeHost {
  start(request: Request): ServedRun | Promise<ServedRun>
  /** The source files and versions that a client says it has loaded. */
  describe?(files: readonly string[], versions: Readonly<Record<string, string>>): void
  /** Called once a run can go no further against its record, and before its client is told. */
  onHalt?(): void
}

const Description = fields({ files: listOf(Text), versions: recordOf(Text) })

/** How long a process that outlives its command may hold the pipe without a word. */
const LINGER_MS = 1000

/** Serves runs on a socket in a folder that only this user can enter. */
export class PipeServer {
  readonly folder = mkdtempSync(join(tmpdir(), 'antelog-'))
  readonly path = join(this.folder, 'pipe')
  /** Where in the client's code the line in hand was sent from. */
  site: string | undefined
  /** The first refusal of a line that nobody waited for. Later lines of its connection were not recorded. */
  failure: AntelogError | undefined
  private readonly runs = new Map<string, ServedRun>()
  private readonly sockets = new Set<Socket>()
  private readonly server = createServer({ allowHalfOpen: true }, (socket) => this.accept(socket))
  private chunksRead = 0

  constructor(private readonly host: PipeHost) {}

  async listen(): Promise<void> {
    await once(this.server.listen(this.path), 'listening')
  }

  /** Takes in all that clients have sent, and then closes. A patient server waits for every client to leave. */
  async drain(isPatient = false): Promise<void> {
    const closed = new Promise<boolean>((resolve) => this.server.close(() => resolve(true)))
    for (let seen = -1; isPatient || seen < this.chunksRead;) {
      seen = this.chunksRead
      if (await Promise.race([closed, sleep(LINGER_MS, false, { ref: false })])) break
    }
    for (const socket of this.sockets) socket.destroy()
    for (const run of this.runs.values()) run.abandon()
  }

  remove(): void {
    this.server.close()
    rmSync(this.folder, { recursive: true, force: true })
  }

  private accept(socket: Socket): void {
    const names = new LineNames()
    const replies = new Set<Promise<unknown>>()
    let rest = ''
    this.sockets.add(socket)
    socket.setEncoding('utf8')
    socket.on('data', (text: string) => {
      this.chunksRead++
      try {
        let start = 0
        for (
          let end = text.indexOf('\n');
          end >= 0 && !socket.writableEnded;
          end = text.indexOf('\n', start)
        ) {
          const reply = this.receive(socket, rest + text.slice(start, end), names)
          if (reply) replies.add(reply)
          void reply?.then(() => replies.delete(reply))
          rest = ''
          start = end + 1
        }
        rest += text.slice(start)
        if (rest.length > LINE_BYTES)
          throw new AntelogError('over-limit', `a line is longer than ${formatBytes(LINE_BYTES)}`)
      } catch (error) {
        this.cutOff(socket, error)
      }
    })
    socket.on('end', () => {
      if (rest.trim() !== '')
        this.cutOff(
          socket,
          new AntelogError('bad-input', 'the last line lacks its newline, and was not recorded'),
        )
      void Promise.all(replies).then(() => socket.end())
    })
    // A client that was killed is no fault of the recorder's: its runs stay unfinished.
    socket.on('error', () => {})
    socket.on('close', () => this.sockets.delete(socket))
  }

  /** Returns a promise where the reply comes later. Throws what no reply can carry. */
  private receive(socket: Socket, line: string, names: LineNames): Promise<void> | undefined {
    names.line++
    if (line.trim() === '') return undefined
    const request = parseRequest(line)
    const { id } = request
    const reply = (result: unknown): void => {
      if (id !== undefined) socket.write(formatReply(id, result))
    }
    const refuse = (error: unknown): void => {
      if (error instanceof AntelogError && ['diverged', 'incomplete'].includes(error.code))
        this.host.onHalt?.()
      if (id === undefined) this.cutOff(socket, error)
      else socket.write(formatRefusal(id, error))
    }
    try {
      const result = this.perform(mayHoldTags(line) ? (readTags(request) as Request) : request, names)
      if (result instanceof Promise) return result.then(reply).catch(refuse)
      reply(result)
    } catch (error) {
      refuse(error)
    }
    return undefined
  }

  private perform(request: Request, names: LineNames): unknown {
    this.site = typeof request.site === 'string' ? request.site : undefined
    if (request.call === 'start') return this.start(request)
    if (request.call === 'name') return names.find(request.line)
    if (request.call === 'describe') return this.describe(request)
    const run = this.runs.get(request.run!)
    if (!run)
      throw new AntelogError(
        'not-found',
        `expected a "run" that "start" has returned, got ${preview(request.run)}`,
      )
    const { stream, rev } = run.log.journal
    const result = run.perform(request)
    if (request.call === 'metric' && request.id === undefined) names.note(stream, rev)
    return result
  }

  private describe({ files, versions }: Request): void {
    const checked = validate(Description, { files: files ?? [], versions: versions ?? {} })
    if (E.isLeft(checked)) {
      const { field, cause } = checked.left
      throw new AntelogError('bad-value', `${field}: ${cause}`, { field })
    }
    this.host.describe?.(checked.right.files, checked.right.versions)
  }

  private async start(request: Request): Promise<unknown> {
    if (request.protocol !== undefined && request.protocol !== PROTOCOL) {
      const message = `the client speaks protocol ${preview(request.protocol)}, and this recorder ${PROTOCOL}. Install the same version of both`
      throw new AntelogError('unknown-format', message)
    }
    const run = await this.host.start(request)
    this.runs.set(run.log.journal.stream, run)
    return run.briefing()
  }

  /** The client learns of it when its next write fails, so a line that succeeds costs it no read. */
  private cutOff(socket: Socket, error: unknown): void {
    if (socket.writableEnded) return
    this.failure ??= reviveError(reportError(error, 'bad-input'))
    socket.end(formatRefusal(undefined, error), () => socket.destroy())
  }
}
