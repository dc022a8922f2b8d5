import { DataChecker } from '../../events/check-data.ts'
import { checkType } from '../../events/check-type.ts'
import type { ValueSources } from '../../events/decode.ts'
import { AntelogError } from '../../events/errors.ts'
import { type Hash, hashLine } from '../../events/hash.ts'
import {
  DATA_START,
  dataTextOf,
  type Event,
  formatEnding,
  PREV_START,
  REV_START,
  typeOfLine,
} from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import type { DataOf } from '../../events/types.ts'
import type { EpisodeLabels } from '../api.ts'
import type { WorldHost } from './held-world.ts'
import { type Answered, type Closed, type Step, sourcesOf } from './protocol.ts'

export type Reply = Omit<Answered, 'sig'> | Closed | Record<string, never>
export type OpenWorld = (opened: DataOf<'world.opened'>, episode: EpisodeLabels, rev: number) => WorldHost

/**
 * One run as its referee knows it: a history that only grows, and the worlds opened in it. Holding the whole
 * history, and not only the commits, leaves the author no other rev at which to try again.
 * After it has thrown, it must be read again from the records.
 */
export class HostedRun {
  /** Of each event that was shown. */
  readonly hashes: Hash[] = []
  isFinished = false
  private last: Event | undefined
  private episode: EpisodeLabels = {}
  private readonly worlds = new Map<number, WorldHost>()
  /** By the rev of the commit, or nothing until it is asked. */
  private readonly answers = new Map<number, Omit<Answered, 'sig'> | undefined>()
  private answered = 0
  /** The commits whose answers were given out and are not yet recorded. */
  private readonly dueAnswers = new Set<number>()
  private readonly closings = new Map<number, Closed>()
  /** The worlds' metrics that were given out and are not yet recorded, the next one last. */
  private dueMetrics: string[] = []

  constructor(
    private readonly stream: string,
    private readonly freeze: Hash,
    private readonly openWorld: OpenWorld,
  ) {}

  /** A step that was taken before gets the same reply, and is not `new`. */
  async take(step: Step): Promise<{ reply: Reply; isNew: boolean }> {
    const known = this.hashes.length
    if (step.from > known) throw this.refusal(known, 'the events before it were not shown')
    const sources = sourcesOf(step.blobs)
    for (const [at, line] of step.lines.entries()) {
      const rev = step.from + at
      if (rev >= known) this.add(this.parse(line, rev, sources), line)
      else if (hashLine(line) !== this.hashes[rev])
        throw this.refusal(
          rev,
          'another event was shown under that name. A run cannot be rewound and tried again',
        )
    }
    const rev = step.from + step.lines.length - 1
    const given = { nothing: {}, answer: this.answers.get(rev), close: this.closings.get(step.world!) }[
      step.want
    ]
    if (given) return { reply: given, isNew: this.hashes.length > known }
    if (rev !== this.hashes.length - 1 || this.isFinished)
      throw this.refusal(rev, 'the run has gone on since')
    return {
      reply: await (step.want === 'answer' ? this.answer(rev) : this.close(step.world!, rev)),
      isNew: true,
    }
  }

  private async answer(rev: number): Promise<Reply> {
    const { type, data } = this.last as Event<'commit' | 'probe'>
    const world = this.answers.has(rev) && this.worlds.get(data.world!)
    if (!world) throw this.refusal(rev, 'it is not a commit to an open world')
    const reply = { answer: await world.answer(type, data, rev), number: this.answered++ }
    this.answers.set(rev, reply)
    this.dueAnswers.add(rev)
    return reply
  }

  private async close(number: number, rev: number): Promise<Reply> {
    const world = this.worlds.get(number)
    if (!world) throw this.refusal(rev, `no world was opened at rev ${number}`)
    const closed = await world.close()
    this.worlds.delete(number)
    this.closings.set(number, closed)
    this.dueMetrics = [...closed.metrics.map(({ text }) => text).reverse(), ...this.dueMetrics]
    return closed
  }

  private add(event: Event, line: string): void {
    const { type, data, rev } = event
    if (this.isFinished) throw this.refusal(rev, 'the run has finished')
    if (type === 'episode.started') this.episode = data.labels
    else if (type === 'episode.finished') this.episode = {}
    else if (type === 'world.opened') this.worlds.set(rev, this.openWorld(data, this.episode, rev))
    else if ((type === 'commit' || type === 'probe') && data.world !== undefined)
      this.answers.set(rev, undefined)
    else if (type === 'receipt' && this.answers.has(data.of)) {
      if (this.answers.get(data.of)?.answer.text !== dataTextOf(line))
        throw this.refusal(rev, 'it is not the answer that the world gave')
      this.dueAnswers.delete(data.of)
    } else if (type === 'metric' && data.world !== undefined) {
      if (this.dueMetrics.pop() !== dataTextOf(line))
        throw this.refusal(rev, 'it is not the metric that the world gave')
    } else if (type === 'run.finished') {
      if (data.status !== 'failed' && this.worlds.size + this.dueAnswers.size + this.dueMetrics.length > 0)
        throw this.refusal(rev, 'the run leaves out something that its worlds gave')
      this.isFinished = true
    }
    this.hashes.push(hashLine(line))
    this.last = event
  }

  private parse(line: string, rev: number, sources: ValueSources): Event {
    const { stream } = this
    const [text, type, prev] = [dataTextOf(line), typeOfLine(line), this.hashes.at(-1) ?? this.freeze]
    if (`${line}\n` !== DATA_START + text + PREV_START + prev + REV_START + rev + formatEnding(stream, type))
      throw this.refusal(rev, 'it does not follow from the events that were shown. A run cannot be rewound')
    const bytes = Buffer.from(text)
    const data = new DataChecker(bytes).read(checkType(stream, type), 0, bytes.length, sources)
    return { stream, rev, prev, type, data } as Event
  }

  private refusal(rev: number, cause: string): AntelogError {
    const event = formatEventName(this.stream, rev)
    return new AntelogError('refused', `${event} is refused: ${cause}`, { event })
  }
}
