// Seeded changes to valid input, which reach further into a parser than random bytes do.
import { AntelogError } from '../../events/errors.ts'
import { countIn, randomIntegers, report } from './scale.ts'

const RUNS = Number(process.env.FUZZ_RUNS ?? 1000)
const HASH = 'ab'.repeat(32)
const PIECES = [
  ...'{}[]",:\\$-+.e0179 \t\r\n\0&*!|>#?@=()`é\u2028\ufeff😀',
  ...['null', '1e999', '\\ud800', '\\u0024', '9007199254740993', '__proto__', '[[[[', '<<: ', '0..'],
]
const ODD_VALUES = [
  ...[
    null,
    true,
    false,
    0,
    1,
    2,
    -1,
    0.5,
    1e21,
    2 ** 53,
    '',
    'a',
    '0',
    'x'.repeat(300),
    HASH,
    'run/x@0',
    '@',
  ],
  ...['__proto__', 'constructor', 'toString', 'length', [], [null], [[]], [1, 'a'], {}, { a: null }],
  ...[
    { toString: 1, valueOf: 1 },
    { length: 1e9 },
    JSON.parse('{"__proto__":{"a":1}}'),
    { $$a: 1 },
    { $new: 1 },
  ],
  ...[{ $num: 'NaN' }, { $num: '-0' }, { $int: '7' }, { $blob: HASH }, { $digest: HASH }, { $bytes: 'YQ==' }],
  ...[
    { $array: { data: 'AQI=', shape: [2], type: 'uint8' } },
    { $array: { data: '', shape: [0, 3], type: 'int8' } },
  ],
]
/** What the engine says when code trips over a value, as opposed to refusing it. */
const CRASH =
  /Cannot (read|convert|use|destructure|set|mix|create)|is not (a function|iterable)|call stack|Invalid (array|string) length|Do not know how|argument must be/

export class Garbler {
  readonly random: (most: number) => number

  constructor(name: string) {
    this.random = randomIntegers(name)
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.random(items.length - 1)]
  }

  /** Cuts, repeats, inserts or flips a little, from one to three times. */
  bytes(given: Buffer): Buffer {
    let bytes = given
    for (let edits = this.random(2); edits >= 0; edits--) {
      const [at, from] = [this.random(bytes.length), this.random(bytes.length)]
      const [cut, inserted] = this.pick<[number, Uint8Array]>([
        [1, Buffer.of(bytes[at] ^ (1 << this.random(7)))],
        [this.random(1), Buffer.from(this.pick(PIECES))],
        [this.random(1), Buffer.from(this.pick(PIECES))],
        [this.random(this.pick([2, 20, bytes.length])), Buffer.of()],
        [0, bytes.subarray(from, from + this.random(this.pick([10, 400])))],
      ])
      bytes = Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + cut)])
    }
    return bytes
  }

  text(given: string): string {
    return this.bytes(Buffer.from(given)).toString()
  }

  /** A copy in which one part is dropped, doubled, odd, garbled, or another part of the same value. */
  json(given: unknown): any {
    const root = { value: structuredClone(given) }
    const places: [any, string][] = []
    const collect = (owner: any) => {
      for (const key of Object.keys(owner)) {
        places.push([owner, key])
        if (typeof owner[key] === 'object' && owner[key]) collect(owner[key])
      }
    }
    collect(root)
    const [[owner, key], [other, otherKey]] = [this.pick(places), this.pick(places)]
    const way = this.random(7)
    if (way < 2 && Array.isArray(owner))
      owner.splice(Number(key), 1, ...(way ? [owner[key], owner[key]] : []))
    else if (way === 0) delete owner[key]
    else if (way === 1) owner[this.pick([otherKey, 'constructor', 'more'])] = owner[key]
    else if (way === 2) owner[key] = structuredClone(other[otherKey])
    else if (way === 3 && typeof owner[key] === 'string') owner[key] = this.text(owner[key])
    else owner[key] = structuredClone(this.pick(ODD_VALUES))
    return root.value ?? null
  }

  /** A value's JSON, changed as a value or as text. */
  message(given: unknown): string {
    return this.random(3) ? JSON.stringify(this.json(given)) : this.text(JSON.stringify(given))
  }
}

/** Lets `work` refuse with one of our own errors, and nothing else. Gives nothing if it does. */
export async function unlessRefused<Result>(work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof AntelogError)) throw error
    checkNoCrash(error.message)
  }
}

export function checkNoCrash(message = ''): void {
  if (CRASH.test(message)) throw new Error(`a crash is passed off as a refusal: ${message}`)
}

/** Tries `share` times `FUZZ_RUNS` inputs. `accepts` throws on a crash or a false pass. */
export async function fuzz<Input>(
  what: string,
  share: number,
  make: (garbler: Garbler) => Input,
  accepts: (input: Input) => Promise<unknown>,
): Promise<void> {
  const garbler = new Garbler(what)
  const counts = { inputs: Math.ceil(share * RUNS), refused: 0, accepted: 0 }
  for (let run = 0; run < counts.inputs; run++) {
    const input = make(garbler)
    const isAccepted = await accepts(input).catch((error) => {
      error.message += `\nfor input ${run}: ${JSON.stringify(input).slice(0, 3000)}`
      throw error
    })
    countIn(counts, isAccepted ? 'accepted' : 'refused')
  }
  if (counts.refused === 0) throw new Error(`no change to ${what} was refused`)
  report(`Fuzzing ${what}`, counts)
}
