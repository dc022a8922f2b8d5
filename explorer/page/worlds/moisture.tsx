import type { JSX } from 'preact'

interface Props {
  /** Shares of capacity, one for each step. */
  readonly traces: readonly (readonly number[])[]
  readonly viable: { readonly low: number; readonly high: number }
  readonly step: number
}

/** Moisture against its viable band. What is still to come is faint. */
export function MoistureTrace({ traces, viable, step }: Props): JSX.Element {
  const width = Math.max(1, ...traces.map(({ length }) => length - 1))
  const pointsOf = (trace: readonly number[]): string =>
    trace.map((value, at) => `${at},${1 - value}`).join(' ')
  return (
    <svg
      class="trace"
      viewBox={`0 0 ${width} 1`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Moisture over time"
    >
      <rect y={1 - viable.high} width={width} height={viable.high - viable.low} />
      {traces.map((trace, index) => (
        <g key={index} class={index === 0 ? 'first' : 'second'}>
          <polyline opacity={0.25} points={pointsOf(trace)} />
          <polyline points={pointsOf(trace.slice(0, step + 1))} />
        </g>
      ))}
      <line x1={step} x2={step} y2={1} />
    </svg>
  )
}
