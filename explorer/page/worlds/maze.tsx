// A gated room. See "Events" in docs/studies/maze.md.
import type { JSX } from 'preact'
import type { Action, Board, View } from '../../../experiments/maze/board.ts'
import type { Rules } from '../../../experiments/maze/mechanism.ts'
import { Facts } from '../parts/layout.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Table } from '../parts/table.tsx'
import { type DrawingProps, type Exchange, until, useScene } from './scene.ts'

type Sight = View & { readonly board?: Board }

const PAINTS = new Map([
  ['amber', '#d6951c'],
  ['teal', '#2a9d94'],
  ['violet', '#9270cf'],
])

export function Maze({ run, index, rev }: DrawingProps): JSX.Element {
  return (
    <Loaded asked={useScene<Action, Sight, { rules: Rules }>(run, index)}>
      {({ exchanges, hidden: { rules } }) => {
        const first = exchanges.find(({ consequence }) => consequence.board)?.consequence
        const moves = until(exchanges, rev).filter(({ kind }) => kind === 'commit')
        return first && rules && <Room board={first.board!} first={first} rules={rules} moves={moves} />
      }}
    </Loaded>
  )
}

function Room(props: {
  board: Board
  first: View
  rules: Rules
  moves: readonly Exchange<Action, Sight>[]
}): JSX.Element {
  const { board, first, rules, moves } = props
  const { width, tiles, goal, gates, plates, paints } = board
  const views = [first, ...moves.map(({ consequence }) => consequence)]
  const { player, crates, open } = views.at(-1)!
  const middleOf = (cell: number): string => `${(cell % width) + 0.5} ${Math.floor(cell / width) + 0.5}`
  const at = (cell: number): string => `translate(${middleOf(cell)})`
  const walls = [...tiles].map((tile, cell) => (tile === '#' ? `M${middleOf(cell)}m-.5 -.5h1v1h-1z` : ''))
  return (
    <div class="beside">
      <svg class="maze" viewBox={`0 0 ${width} ${tiles.length / width}`} role="img" aria-label="The room">
        <path class="walls" d={walls.join('')} />
        {gates.map((cell, gate) => {
          const plate = plates[rules.wiring[gate]!]!
          return (
            <g key={cell} style={{ color: PAINTS.get(paints[gate]!) }}>
              <path class="wire" d={`M${middleOf(plate)}L${middleOf(cell)}`} />
              <circle class="plate" transform={at(plate)} r={0.42} />
              <rect
                class={open[gate] ? 'gate open' : 'gate'}
                transform={at(cell)}
                x={-0.42}
                y={-0.42}
                width={0.84}
                height={0.84}
              />
            </g>
          )
        })}
        <path class="goal" transform={at(goal)} d="M-.2 .4V-.4L.35 -.18L-.2 .04" />
        <polyline class="trail" points={views.map((view) => middleOf(view.player)).join(' ')} />
        {crates.map((cell) => (
          <rect
            key={cell}
            class="crate"
            transform={at(cell)}
            x={-0.27}
            y={-0.27}
            width={0.54}
            height={0.54}
            rx={0.06}
          />
        ))}
        <circle class="player" transform={at(player)} r={0.3} />
      </svg>
      <div class="panel">
        <Facts
          of={[
            ['Actions', moves.length],
            ['Last', moves.at(-1)?.action ?? 'none yet'],
            ['Goal', player === goal ? 'reached' : 'not reached'],
          ]}
        />
        <Table
          head={['Gate', 'Hidden timing', 'Now']}
          rows={rules.timings.map((timing, gate) => [
            [<span style={{ color: PAINTS.get(paints[gate]!) }}>■ </span>, paints[gate]],
            timing?.kind === 'timed' ? `${timing.ticks} ticks` : timing?.kind,
            open[gate] ? 'open' : 'shut',
          ])}
        />
        <p class="note">
          Rings are plates, and small squares are crates. The dotted wiring is hidden from the player.
        </p>
      </div>
    </div>
  )
}
