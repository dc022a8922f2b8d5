import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../../../events/errors.ts'
import { formatEventName, parseEventName, studyIdOf } from '../../../events/names.ts'
import { formatCount } from '../../../events/numbers.ts'
import type { EventRow } from '../../queries/events.ts'
import { useAnswer, useEvents } from '../answers.ts'
import { askText } from '../ask.ts'
import { download } from '../download.ts'
import { Facts, Heading, Section } from '../parts/layout.tsx'
import { EventLink, StudyLink, shortName } from '../parts/links.tsx'
import { Loaded, Problem } from '../parts/loaded.tsx'
import { IS_REPORT } from '../report-file.ts'
import { hrefOf, type Params } from '../route.ts'

export function EventView({ name = '' }: Params): JSX.Element {
  const parsed = parseEventName(name)
  if (!parsed)
    return <Problem message={`expected an event's name, such as run/tuning@3, got ${JSON.stringify(name)}`} />
  return IS_REPORT && name.startsWith('run/') ? <FromPage {...parsed} /> : <FromLog name={name} />
}

function FromLog({ name }: { name: string }): JSX.Element {
  return <Loaded asked={useAnswer('event', name)}>{(event) => <Event {...event} />}</Loaded>
}

/** A report holds a run's events only in pages, without their hashes. */
function FromPage({ stream, rev }: { stream: string; rev: number }): JSX.Element {
  return (
    <Loaded asked={useEvents(stream, rev, rev)}>
      {(rows) => {
        const row = rows.find((one) => one.rev === rev)
        return row ? (
          <Event {...row} stream={stream} />
        ) : (
          <Problem message={`there is no event ${stream}@${rev}`} />
        )
      }}
    </Loaded>
  )
}

function Event(event: EventRow & { stream: string; prev?: string; hash?: string }): JSX.Element {
  const { stream, rev, type, position, data, cutFrom, prev, hash } = event
  const name = formatEventName(stream, rev)
  const [error, setError] = useState<string>()
  const saveReceipt = (): Promise<void> =>
    askText('receipt', [name]).then(
      (text) => download('receipt.json', text),
      (failure) => setError(messageOf(failure)),
    )
  return (
    <>
      <Heading over={`Event · ${type}`} title={shortName(name)}>
        <Facts
          wide
          of={[
            ['Position', formatCount(position)],
            ['Hash', hash && <code>{hash}</code>],
            [
              'Follows',
              rev > 0 ? <EventLink name={formatEventName(stream, rev - 1)} /> : prev && <code>{prev}</code>,
            ],
            ['Study', stream.startsWith('study/') && <StudyLink name={studyIdOf(stream)} />],
          ]}
        />
        <div class="controls">
          {stream.startsWith('run/') && (
            <a class="button" href={hrefOf('run', { name: stream, at: rev })}>
              See it in its run
            </a>
          )}
          {!IS_REPORT && (
            <button type="button" onClick={saveReceipt}>
              Save its receipt file
            </button>
          )}
        </div>
        {error && <Problem message={error} />}
      </Heading>
      <Section
        title="Data"
        note={
          cutFrom &&
          `This is the start of its ${formatCount(cutFrom)} characters. "antelog show" prints them all.`
        }
      >
        <pre>{cutFrom ? data : layOut(data)}</pre>
      </Section>
    </>
  )
}

/** Indented, with each list of plain numbers kept on one line. Tags stay as they are stored. */
function layOut(data: string): string {
  return JSON.stringify(JSON.parse(data), null, 2).replace(/\[\n[-+.\de,\s]+\]/g, (list) =>
    list.replace(/\s+/g, '').replaceAll(',', ', '),
  )
}
