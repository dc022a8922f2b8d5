import type { JSX } from 'preact'
import type { Verdict } from '../../../events/types.ts'
import type { Version } from '../../../projections/versions.ts'

const VERDICT_TONES = {
  supported: 'good',
  conditional: 'doubt',
  'not supported': 'bad',
  inconclusive: 'doubt',
}

export function VerdictMark({ verdict }: { verdict: Verdict }): JSX.Element {
  return <span class={`mark ${VERDICT_TONES[verdict]}`}>{verdict}</span>
}

export function Holds({ holds }: { holds: boolean | null }): JSX.Element {
  const [tone, word] = holds === null ? ['doubt', 'unknown'] : holds ? ['good', 'holds'] : ['bad', 'fails']
  return <span class={`mark ${tone}`}>{word}</span>
}

export function Verdicts({ of }: { of: Version['verdicts'] }): JSX.Element {
  const claims = Object.entries(of ?? {})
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
