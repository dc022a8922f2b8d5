// The shrinking interval, one row for each answer. See "Events" in docs/studies/threshold.md.
import type { JSX } from 'preact'
import { Facts } from '../parts/layout.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { type DrawingProps, type Exchange, until, useScene } from './scene.ts'

type Move = { readonly halt?: number }
type Reply = { readonly probe: number; readonly bit: 0 | 1 } | null

const THRESHOLDS = Array.from({ length: 16 }, (_, threshold) => threshold)
const [CELL, ROW, LEFT] = [26, 32, 140]
const LEAST_ROWS = 5

export function Threshold({ run, index, rev }: DrawingProps): JSX.Element {
  return (
    <Loaded asked={useScene<Move, Reply, { threshold: number }>(run, index)}>
      {({ exchanges, hidden }) => (
        <Search
          threshold={hidden.threshold}
          moves={until(exchanges, rev).filter(({ kind }) => kind === 'commit')}
        />
      )}
    </Loaded>
  )
}

function Search({
  threshold,
  moves,
}: {
  threshold: number | undefined
  moves: readonly Exchange<Move, Reply>[]
}): JSX.Element {
  const replies = moves.flatMap(({ consequence }) => consequence ?? [])
  const halt = moves.find(({ consequence }) => consequence === null)
  const answer = halt && ((halt.executed ?? halt.action) as Move).halt
  const leftAfter = (count: number): number[] =>
    THRESHOLDS.filter((value) =>
      replies.slice(0, count).every(({ probe, bit }) => value <= probe === (bit === 1)),
    )
  const rows = [undefined, ...replies].map((reply, count) => ({ reply, left: leftAfter(count) }))
  const { left } = rows.at(-1)!
  const height = ROW * Math.max(LEAST_ROWS, rows.length) + 22
  return (
    <div class="beside">
      <svg
        class="threshold"
        viewBox={`0 0 ${LEFT + CELL * THRESHOLDS.length} ${height}`}
        role="img"
        aria-label="The thresholds that are left"
      >
        {rows.map(({ reply, left }, row) => (
          <g key={row} transform={`translate(${LEFT} ${row * ROW + 22})`}>
            <text class="label" x={-LEFT} y={16}>
              {reply ? `probe ${reply.probe}: ${reply.bit ? 'at or below' : 'above'}` : 'at first'}
            </text>
            {THRESHOLDS.map((value) => (
              <g
                key={value}
                class={left.includes(value) ? 'left' : 'gone'}
                transform={`translate(${value * CELL} 0)`}
              >
                <rect x={1} width={CELL - 2} height={24} rx={2} />
                <text x={CELL / 2} y={16}>
                  {value}
                </text>
              </g>
            ))}
            {reply && <path class="cut" d={`M${(reply.probe + 1) * CELL} -4v32`} />}
          </g>
        ))}
        {threshold !== undefined && (
          <path class="secret" d={`M${LEFT + (threshold + 0.5) * CELL} 17l-6 -10h12z`} />
        )}
      </svg>
      <div class="panel">
        <Facts
          of={[
            ['Probes', replies.length],
            ['The answers leave', left.length > 0 ? `[${left[0]}, ${left.at(-1)}]` : 'nothing'],
            ['Hidden threshold', threshold ?? 'not yet recorded'],
            ['Final answer', answer ?? 'none yet'],
          ]}
        />
        <p class="note">
          The triangle marks the hidden threshold. An intervention may have given false answers.
        </p>
      </div>
    </div>
  )
}
