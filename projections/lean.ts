// Parsing is most of a fold's cost, so these read no more of a line than `evolveRun` will look at.
import { decodeValue } from '../events/decode.ts'
import { dataTextOf } from '../events/line.ts'
import type { DataOf, RunFact } from '../events/types.ts'
import type { SweptLine } from './sweep.ts'

/** A JSON number, in a line that is known to be well formed. */
export const NUMBER = '[-+.\\de]+'

const LAST_FIELD_OF = /,"of":(\d+)\}$/y
const MOST_SHAPES = 16

/** The event as the tally needs it: an action and a consequence are left unread. */
export function leanFact({ type, line }: SweptLine): RunFact {
  const text = dataTextOf(line)
  if ((type === 'commit' || type === 'probe') && !text.includes('"reserve":'))
    return { type, data: { action: null } }
  if (type === 'receipt' && !text.includes('"cost":')) {
    // `privileged` and `uncertain` sort after `of`, so a receipt that ends with `of` has neither.
    LAST_FIELD_OF.lastIndex = text.lastIndexOf(',')
    const of = LAST_FIELD_OF.exec(text)?.[1]
    if (of !== undefined) return { type, data: { of: Number(of), consequence: null } }
  }
  return { type, data: decodeValue(text) } as RunFact
}

/** Recognises metric lines that give plain numbers for the same names as an earlier one. */
export class MetricShapes {
  private readonly patterns: RegExp[] = []
  private readonly seen = new Set<string>()

  /** Its number, or -1. */
  of(line: string): number {
    return this.patterns.findIndex((pattern) => pattern.test(line))
  }

  learn({ values }: DataOf<'metric'>): void {
    if (this.patterns.length >= MOST_SHAPES || !Object.values(values).every(Number.isFinite)) return
    const fields = Object.keys(values)
      .sort()
      .map((name) => `${RegExp.escape(JSON.stringify(name))}:${NUMBER}`)
    const source = `^\\{"data":\\{(?:"step":${NUMBER},)?"values":\\{${fields.join(',')}\\}`
    // Compiling pays only for a shape that comes again.
    if (this.seen.delete(source)) this.patterns.push(new RegExp(source))
    else if (this.seen.add(source).size > 64 * MOST_SHAPES) this.seen.clear()
  }
}

/** Passes on only the first and the last metric of each shape: a tally keeps nothing of those between. */
export class LastMetrics {
  private readonly met = new Set<number>()
  private readonly held = new Map<number, SweptLine>()

  constructor(
    private readonly shapes: MetricShapes,
    private readonly apply: (fact: RunFact, rev: number) => void,
  ) {}

  take(event: SweptLine): void {
    const shape = this.shapes.of(event.line)
    if (this.met.has(shape)) return void this.held.set(shape, event)
    this.release()
    const fact = leanFact(event)
    this.apply(fact, event.rev)
    if (shape < 0) this.shapes.learn(fact.data as DataOf<'metric'>)
    else this.met.add(shape)
  }

  /** Before the tally that takes metrics changes, or is read. */
  close(): void {
    this.release()
    this.met.clear()
  }

  private release(): void {
    if (this.held.size === 0) return
    for (const event of [...this.held.values()].sort((a, b) => a.rev - b.rev))
      this.apply(leanFact(event), event.rev)
    this.held.clear()
  }
}
