import type { JSX } from 'preact'
import type { Verdict } from '../../../events/types.ts'
import type { RunListing } from '../../../projections/listing.ts'
import type { Version } from '../../../projections/versions.ts'

const VERDICT_TONES = {
  supported: 'good',
  conditional: 'doubt',
  'not supported': 'bad',
  inconclusive: 'doubt',
}

const STATE_TONES = {
  'not started': 'plain',
  unfinished: 'doubt',
  exhausted: 'doubt',
  failed: 'bad',
}

/** Only a run that did not complete catches the eye. */
export function StateMark({ state }: { state: RunListing['state'] }): JSX.Element {
  return <span class={state === 'completed' ? undefined : `mark ${STATE_TONES[state]}`}>{state}</span>
}

export function VerdictMark({ verdict }: { verdict: Verdict }): JSX.Element {
  return <span class={`mark ${VERDICT_TONES[verdict]}`}>{verdict}</span>
}

export function Holds({ holds }: { holds: boolean | null }): JSX.Element {
  const [tone, word] = holds === null ? ['doubt', 'unknown'] : holds ? ['good', 'holds'] : ['bad', 'fails']
  return <span class={`mark ${tone}`}>{word}</span>
}

/** A conclusion holds its verdicts by the alphabet, so `order` gives the plan's. */
export function Verdicts({ of, order }: { of: Version['verdicts']; order: readonly string[] }): JSX.Element {
  const claims = Object.entries(of ?? {}).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
  if (claims.length === 0) return <span class="note">{of ? 'no claims' : 'not concluded'}</span>
  return (
    <ul class="verdicts">
      {claims.map(([claim, verdict]) => (
        <li key={claim}>
          <VerdictMark verdict={verdict} /> {claim}
        </li>
      ))}
    </ul>
  )
}
