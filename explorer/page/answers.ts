// Answers as hooks. Each is asked again when the ledger grows, and keeps its identity if it has not changed.

import { createContext } from 'preact'
import { useContext, useEffect, useMemo, useState } from 'preact/hooks'
import { messageOf } from '../../events/errors.ts'
import { keyOf, PAGE_SIZES, type Status } from '../protocol.ts'
import type { EventRow } from '../queries/events.ts'
import { type Answer, type Args, askText, type QueryName } from './ask.ts'
import { IS_REPORT } from './report-file.ts'
import { parseTagged } from './values.ts'

export interface Asked<Value> {
  readonly value?: Value
  readonly error?: string
}

interface Known {
  readonly events: number
  readonly answer: Promise<{ text: string; value: unknown }>
}

const POLL_MS = 1000
const MOST_KNOWN = 200
const known = new Map<string, Known>()

export const StatusContext = createContext<Status>({ origin: '', events: 0, check: undefined })

export function useStatus(): Status {
  return useContext(StatusContext)
}

/** Polls the server. Beside an error, the last status stays, but vouches for nothing. */
export function useLiveStatus(): Asked<Status> {
  const [asked, setAsked] = useState<Asked<Status> & { text?: string }>({})
  useEffect(() => {
    async function poll(): Promise<void> {
      try {
        const text = await askText('status')
        setAsked((last) => (last.text === text ? last : { text, value: parseTagged(text) as Status }))
      } catch (error) {
        const cause = messageOf(error)
        setAsked(({ value }) => ({ value: value && withFailedCheck(value, cause), error: cause }))
      }
      if (!IS_REPORT) setTimeout(poll, POLL_MS)
    }
    void poll()
  }, [])
  return asked
}

export function useAnswer<Name extends QueryName>(name: Name, ...args: Args): Asked<Answer<Name>> {
  const { value, error } = useAnswers(name, [args])
  return { value: value?.[0], error }
}

/** While new answers are on their way, the last ones stay, so that nothing flickers. */
export function useAnswers<Name extends QueryName>(
  name: Name,
  questions: readonly Args[],
): Asked<Answer<Name>[]> {
  const { events } = useStatus()
  const [asked, setAsked] = useState<Asked<Answer<Name>[]>>({})
  useEffect(() => {
    let isWanted = true
    Promise.all(questions.map((args) => recall(name, args, events))).then(
      (value) => isWanted && setAsked((last) => (isSameList(last.value, value) ? last : { value })),
      (error) => isWanted && setAsked({ error: messageOf(error) }),
    )
    return () => {
      isWanted = false
    }
  }, [name, JSON.stringify(questions), events])
  return asked
}

/** The pages that hold the revs from `first` to `last`, as one list. */
export function useEvents(stream: string, first: number, last: number): Asked<EventRow[]> {
  const pageOf = (rev: number): number => Math.floor(Math.max(0, first, rev) / PAGE_SIZES.events)
  const [from, to] = [pageOf(first), pageOf(last)]
  const { value, error } = useAnswers(
    'events',
    Array.from({ length: to - from + 1 }, (_, index) => [stream, from + index]),
  )
  return { value: useMemo(() => value?.flat(), [value]), error }
}

async function recall<Name extends QueryName>(name: Name, args: Args, events: number): Promise<Answer<Name>> {
  const key = keyOf(name, args)
  const last = known.get(key)
  const fetched = async (): Known['answer'] => {
    const [text, before] = await Promise.all([askText(name, args), last?.answer.catch(() => undefined)])
    return text === before?.text ? before : { text, value: parseTagged(text) }
  }
  const entry = last?.events === events ? last : { events, answer: fetched() }
  known.delete(key)
  known.set(key, entry)
  if (known.size > MOST_KNOWN) known.delete(known.keys().next().value!)
  entry.answer.catch(() => known.delete(key))
  return (await entry.answer).value as Answer<Name>
}

/** Damage that has been found stays in view. */
function withFailedCheck(status: Status, cause: string): Status {
  return status.check?.status === 'damaged' ? status : { ...status, check: { status: 'failed', cause } }
}

function isSameList(last: readonly unknown[] | undefined, next: readonly unknown[]): boolean {
  return last?.length === next.length && last.every((item, index) => item === next[index])
}
