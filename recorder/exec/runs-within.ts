import { encodeValue } from '../../events/encode.ts'
import { formatEventName } from '../../events/names.ts'
import type { DataOf } from '../../events/types.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import type { ExpectedRun } from './session.ts'

export function readStart(reader: LedgerReader, stream: string): DataOf<'run.started'> {
  return reader.event(formatEventName(stream, 0)).data as DataOf<'run.started'>
}

/** The runs that a recorded command started, in order. Only those that began while it ran are read. */
export function runsWithin(reader: LedgerReader, command: string): ExpectedRun[] {
  const { spans, type } = reader.head(command)
  const [begin, end] = [spans[0]![2], type === 'run.finished' ? spans.at(-1)![3] : Number.POSITIVE_INFINITY]
  return [...reader.chain.streams].flatMap(([stream, head]) => {
    const offset = head.spans[0]![2]
    const isDuring = stream.startsWith('run/') && !head.study && offset > begin && offset < end
    return isDuring && readStart(reader, stream).within?.command === command
      ? [expectRun(reader, stream)]
      : []
  })
}

/** Outside a recorded command, a run's name is not kept: `run/a.2` was started as `a`, or as `a.2`. */
export function expectRun(reader: LedgerReader, stream: string): ExpectedRun {
  const { labels, within } = readStart(reader, stream)
  const name = stream.slice('run/'.length)
  const names = within ? [within.name] : [name, name.replace(/\.\d+$/, '')]
  return { stream, names, labels: encodeValue({ labels }), spans: reader.head(stream).spans }
}
