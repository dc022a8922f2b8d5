import type * as t from 'io-ts'
import {
  Amount,
  Blob,
  base64,
  Cost,
  Count,
  Flag,
  guarded,
  listOf,
  matching,
  Name,
  oneOf,
  onlyFields,
  recordOf,
  Text,
  Values,
} from './fields.ts'

/** Labels become parts of stream names and are typed in expressions, so they hold no punctuation. */
const Label = matching(
  'a name of up to 64 letters, digits, "_" and "-"',
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u,
)

/** Decimal text, since a JSON number cannot hold every digit of a 64-bit seed. */
export const Seed = guarded<string>(
  'a whole number from 0 to 2^64 - 1 (above 2^53 - 1, write it as a bigint or in quotes)',
  (value) => typeof value === 'string' && /^(0|[1-9]\d{0,19})$/.test(value) && BigInt(value) < 2n ** 64n,
)

/** Which runs of an earlier phase supply an output: those that share the `match` labels with the taker. */
const Input = onlyFields({ phase: Label, match: listOf(oneOf('arm', 'condition', 'seed')) }, { arm: Label })

const Phase = onlyFields(
  {
    name: Label,
    seeds: Label,
    arms: listOf(Label),
    conditions: listOf(Label),
    together: Flag,
    sealed: Flag,
    budget: Cost,
    inputs: recordOf(Input),
  },
  { firstSeeds: Count },
)

export const Evidence = oneOf('sealed', 'identical', 'blind', 'refereed')

const Claim = onlyFields({ name: Label, test: Text, requires: listOf(Evidence) }, { says: Text })

const Table = onlyFields(
  { name: Name, by: listOf(Name), columns: listOf(onlyFields({ name: Name, value: Text })) },
  { where: Text },
)

const Tolerance = onlyFields({ absolute: Amount, relative: Amount })

/** The recorded run that a study starts from, with a copy of its lines. */
const Source = onlyFields({ stream: Text, events: Blob })

export const CommandLine = guarded<readonly string[]>(
  'a program and its arguments as a list of text, such as [python, train.py, --steps, "500"]',
  (value) => listOf(Text).is(value) && Boolean(value[0]),
)

/** A plan as it is frozen: every default filled in, and whatever has an order held in a list. */
export const Plan = onlyFields(
  {
    name: Label,
    world: Name,
    arms: listOf(Label),
    conditions: listOf(Label),
    seeds: recordOf(listOf(Seed)),
    heldOut: listOf(Label),
    privileged: listOf(Label),
    phases: listOf(Phase),
    params: Values,
    files: recordOf(Blob),
    gates: recordOf(Text),
    tolerances: recordOf(Tolerance),
    claims: listOf(Claim),
    tables: listOf(Table),
    limits: listOf(Text),
    timeoutSeconds: Count,
    quick: Flag,
  },
  { title: Text, command: CommandLine, from: Source, referee: base64(32) },
)

export type Plan = t.TypeOf<typeof Plan>
export type Phase = t.TypeOf<typeof Phase>
export type Claim = t.TypeOf<typeof Claim>
export type Table = t.TypeOf<typeof Table>
export type Tolerance = t.TypeOf<typeof Tolerance>
export type Evidence = t.TypeOf<typeof Evidence>
