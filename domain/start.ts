import { encodeValue } from '../events/encode.ts'
import type { Hash } from '../events/hash.ts'
import type { DataOf, Status } from '../events/types.ts'
import { broken, HOLDS, type Ruling } from './ruling.ts'
import type { PlannedRun } from './schedule.ts'

/** What later runs and the conclusion need of a finished run. */
export interface Ending {
  readonly hash: Hash
  readonly status: Status
  /** The rev of each named output. */
  readonly outputs: ReadonlyMap<string, number>
}

export type EndingOf = (stream: string) => Ending | undefined

/** The one `run.started` that a planned run can have. It leaves out an input that its supplier failed to give. */
export function startOf(
  run: PlannedRun,
  endingOf: EndingOf,
): Required<Pick<DataOf<'run.started'>, 'labels' | 'inputs'>> {
  const inputs = run.inputs.flatMap(({ stream, name }) => {
    const ending = endingOf(stream)
    return ending && ending.status !== 'failed' && ending.outputs.has(name)
      ? [{ stream, name, hash: ending.hash }]
      : []
  })
  return { labels: run.labels, inputs }
}

export function lacksInput(run: PlannedRun, started: DataOf<'run.started'>): boolean {
  return (started.inputs?.length ?? 0) < run.inputs.length
}

export function checkStart(run: PlannedRun, started: DataOf<'run.started'>, endingOf: EndingOf): Ruling {
  const expected = startOf(run, endingOf)
  if (encodeValue(started.labels) !== encodeValue(expected.labels)) {
    return broken('plan', `its labels are not those of the frozen plan, ${encodeValue(expected.labels)}`)
  }
  const unfinished = run.inputs.find(({ stream }) => !endingOf(stream))
  if (unfinished)
    return broken('plan', `it starts before ${unfinished.stream}, which supplies it, has finished`)
  const keyOf = ({ stream, name, hash }: (typeof expected.inputs)[number]): string =>
    encodeValue([stream, name, hash])
  const planned = expected.inputs.map(keyOf)
  const given = started.inputs ?? []
  const stray = given.find((input, index) => keyOf(input) !== planned[index])
  if (stray) {
    return broken(
      'heldOut',
      `its input ${stray.name} of ${stray.stream} is not an output that the frozen plan gives it`,
    )
  }
  return given.length === planned.length
    ? HOLDS
    : broken('plan', 'it leaves out an input that the frozen plan gives it')
}
