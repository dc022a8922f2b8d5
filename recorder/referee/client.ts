import type * as t from 'io-ts'
import { AntelogError } from '../../events/errors.ts'
import { fields, Text } from '../../events/fields.ts'
import { type Hash, hashLine, sha256 } from '../../events/hash.ts'
import { parseLine, typeOfLine } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import { EVENT_TYPES, type Fact } from '../../events/types.ts'
import {
  attestationStream,
  checkCommitment,
  checkRevelation,
  isAttested,
  refereeStream,
} from '../../ledger/attestation.ts'
import { draftEvent } from '../../ledger/draft.ts'
import { parseHttpUrl, post } from '../../ledger/post.ts'
import { Prover } from '../../ledger/receipts/prover.ts'
import type { LedgerWriter } from '../../ledger/writer.ts'
import type { Study } from '../../projections/study.ts'
import { Answered, Closed, expectMessage, MESSAGE_BYTES, parseMessage, type Question } from './protocol.ts'

/** A long stretch of a run is shown in parts of about this size. */
const PART_BYTES = 4 * 1024 * 1024
const Refusal = fields({ error: fields({ message: Text }) })
const CODECS = EVENT_TYPES['referee/']

/** The author's side of the protocol. It shows the referee sealed lines, and records what the referee signs. */
export class RefereeClient {
  private readonly prover: Prover
  /** For each run, how many of its events the referee has been shown by this process. */
  private readonly shown = new Map<string, number>()
  private commitment: Hash = ''
  private isClosed = false

  private constructor(
    private readonly writer: LedgerWriter,
    private readonly study: Study,
    private readonly url: URL,
  ) {
    this.prover = new Prover(writer)
  }

  /** Records the referee's commitment, before any run. Nothing for a study that needs no referee now. */
  static async connect(
    writer: LedgerWriter,
    study: Study,
    url?: string | URL,
  ): Promise<RefereeClient | undefined> {
    const { id, plan, conclusion } = study
    if (plan.referee === undefined && url !== undefined)
      throw new AntelogError(
        'bad-input',
        `the plan of ${id} names no referee. Give its key too, with --referee`,
      )
    if (plan.referee === undefined || conclusion) return undefined
    if (url === undefined)
      throw new AntelogError(
        'refused',
        `${id} is frozen, and its plan names a referee. Have it run "antelog referee ${id}", and give its URL with --referee-url`,
      )
    const client = new RefereeClient(writer, study, parseHttpUrl(url, 'the referee'))
    await client.recordCommitment().catch((error) => {
      client.close()
      throw error
    })
    return client
  }

  /** An answer's attestation is durable before the run gets the answer. */
  async ask(question: Question): Promise<Answered | Closed> {
    const { reply, last } = await this.show(question)
    if (question.want === 'close') return expectMessage(Closed, reply, "the referee's reply")
    const answered = expectMessage(Answered, reply, "the referee's reply")
    const { answer, number, sig } = answered
    const key = this.study.plan.referee!
    const data = { of: question.through, commit: last, answer: sha256(answer.text), key, sig }
    if (!isAttested(this.writer.chain.origin, data))
      throw wrongReply('its attestation is not signed by the key in the plan')
    this.recordOnce(attestationStream(question.stream), number, { type: 'attestation', data })
    return answered
  }

  /** Shows the referee the end of every run, and records the seeds that it then reveals. */
  async recordRevelation(outcome: Hash): Promise<void> {
    const { writer, study } = this
    const stream = refereeStream(study.id)
    if (writer.head(stream).length > 1) return
    for (const run of study.runs)
      await this.show({ stream: run.stream, through: writer.head(run.stream).length - 1, want: 'nothing' })
    const data = await this.expect(CODECS['referee.revealed'], 'revelation')
    const fault = checkRevelation(writer.chain.origin, study, this.commitment, data)
    if (fault || data.outcome !== outcome) throw wrongReply(fault ?? 'it has signed another outcome')
    const { seeds, salt, sig } = data
    this.recordOnce(stream, 1, { type: 'referee.revealed', data: { seeds, salt, outcome, sig } })
  }

  close(): void {
    this.isClosed = true
    this.prover.close()
  }

  private async recordCommitment(): Promise<void> {
    const { writer, study } = this
    const { commitment, sig } = await this.expect(CODECS['referee.committed'], 'commitment')
    const fault = checkCommitment(writer.chain.origin, study, { commitment, sig })
    if (fault) throw wrongReply(fault)
    const stream = refereeStream(study.id)
    this.recordOnce(stream, 0, { type: 'referee.committed', data: { commitment, sig } })
    const [recorded] = writer.events(stream, ['referee.committed'])
    if (recorded?.data.commitment !== commitment)
      throw wrongReply('it has drawn other seeds than those it committed to. It must restore its records')
    this.commitment = commitment
  }

  private async show({ stream, through, want, world }: Question): Promise<{ reply: unknown; last: Hash }> {
    for (;;) {
      const from = Math.min(this.shown.get(stream) ?? 0, through)
      const lines = this.prover.lines(stream, from, through, PART_BYTES)
      const rev = from + lines.length - 1
      const receipt = this.prover.receipt(formatEventName(stream, rev))
      const step = {
        stream,
        from,
        lines,
        blobs: this.blobsOf(lines),
        want: rev === through ? want : 'nothing',
        world,
      }
      const reply = await this.send('run', { ...step, receipt })
      this.shown.set(stream, rev + 1)
      if (rev === through) return { reply, last: hashLine(lines.at(-1)!) }
    }
  }

  /** Only those that a world may read. */
  private blobsOf(lines: readonly string[]): string[] {
    const hashes = new Set<Hash>()
    for (const line of lines) {
      if (['commit', 'probe', 'world.opened'].includes(typeOfLine(line)))
        parseLine(line, { onBlob: (hash) => hashes.add(hash) })
    }
    return [...hashes].map((hash) => Buffer.from(this.writer.sources.readBlob!(hash)).toString('base64'))
  }

  private recordOnce(stream: string, rev: number, fact: Fact): void {
    this.writer.commit((chain) => {
      const length = chain.streams.get(stream)?.length ?? 0
      if (length < rev) throw wrongReply(`it has given answers that ${stream} lacks`)
      return { drafts: length === rev ? [draftEvent(chain, stream, fact)] : [] }
    })
  }

  private async expect<Reply>(codec: t.Type<Reply>, path: string): Promise<Reply> {
    return expectMessage(codec, await this.send(path, {}), "the referee's reply")
  }

  private async send(path: string, request: object): Promise<unknown> {
    const { writer, study, url } = this
    const { status, bytes } = await post(new URL(path, url.href.replace(/\/?$/, '/')), {
      party: 'the referee',
      type: 'application/json',
      body: JSON.stringify({ origin: writer.chain.origin, freeze: study.hash, ...request }),
      mostBytes: MESSAGE_BYTES,
      // Sooner than the watchdog, which would fail the run for good.
      timeoutMs: Math.min(study.plan.timeoutSeconds * 900, 2 ** 31 - 1),
      advice: 'Nothing is lost: run the study again once it is up',
    })
    if (this.isClosed) throw new AntelogError('closed', 'the recording has ended')
    const reply = parseMessage(bytes, `the reply of ${url.origin} (status ${status})`)
    if (status === 200) return reply
    const { error } = expectMessage(Refusal, reply, `the reply of ${url.origin} (status ${status})`)
    throw new AntelogError('refused', `the referee refuses: ${error.message.slice(0, 1000)}`)
  }
}

function wrongReply(cause: string): AntelogError {
  return new AntelogError('refused', `the referee's reply is not accepted: ${cause}`)
}
