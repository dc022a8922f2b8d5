// The habitat, with the matched branches or policies side by side. See "Events" in docs/studies/habitat.md.
import type { JSX } from 'preact'
import { formatNumber } from '../../../events/numbers.ts'
import { PHYSICS } from '../../../experiments/habitat/constants.ts'
import {
  type Action,
  BEDS,
  copyEquipment,
  isViable,
  operate,
  PARTS,
  positionOf,
} from '../../../experiments/habitat/physics.ts'
import type { Habitat as Opening } from '../../../experiments/habitat/simulator.ts'
import type { RunView } from '../../queries/run.ts'
import { useAnswer } from '../answers.ts'
import { Loaded } from '../parts/loaded.tsx'
import { hrefOf } from '../route.ts'
import { MoistureTrace } from './moisture.tsx'
import { type DrawingProps, type Scene, until, useScene } from './scene.ts'

interface Hidden {
  readonly habitat: Opening
  /** In thousandths, after each tick. */
  readonly trace: Record<'moistureA' | 'moistureB' | 'tank', readonly number[]>
  readonly viable: number
  readonly branchViable: number
}

interface BranchProps {
  readonly index: number
  readonly ticks: number
  readonly isOwn: boolean
}

const BRANCH_PHASES = ['branch', 'diagnose']
const GROUND = 62

export function Habitat({ run, index, rev }: DrawingProps): JSX.Element {
  const own = run.labels.phase!
  const phases = BRANCH_PHASES.includes(own) ? BRANCH_PHASES : [own]
  const peers = run.peers.filter(({ labels }) => phases.includes(labels.phase))
  return (
    <Loaded asked={useScene(run, index)}>
      {({ exchanges }) => {
        const ticks = until(exchanges, rev).filter(({ kind }) => kind === 'commit').length
        return (
          <>
            <div class="branches">
              {peers.map(({ stream }) => (
                <Peer
                  key={stream}
                  stream={stream}
                  index={index}
                  ticks={ticks}
                  isOwn={stream === run.stream}
                />
              ))}
            </div>
            <p class="note">
              The same seed, condition and tick in each. The lines are the true moisture of{' '}
              <span class="side first">bed A</span> and <span class="side second">bed B</span>, and a cross
              marks a broken part.
            </p>
          </>
        )
      }}
    </Loaded>
  )
}

function Peer({ stream, ...props }: BranchProps & { stream: string }): JSX.Element {
  return (
    <Loaded asked={useAnswer('run', stream)}>
      {(run) => run.worlds[props.index] && <Branch run={run} {...props} />}
    </Loaded>
  )
}

function Branch({ run, index, ticks, isOwn }: BranchProps & { run: RunView }): JSX.Element {
  const asked = useScene<Action, unknown, Hidden>(run, index)
  const score = asked.value?.hidden.branchViable ?? asked.value?.hidden.viable
  return (
    <div class="branch" aria-current={isOwn}>
      <p>
        <a href={hrefOf('run', { name: run.stream, at: run.worlds[index]!.rev })}>{run.labels.arm}</a>
      </p>
      <Loaded asked={asked}>
        {(scene) =>
          scene.hidden.habitat && <Tick scene={scene} opening={scene.hidden.habitat} ticks={ticks} />
        }
      </Loaded>
      {score !== undefined && <p class="note">{formatNumber(score)}% viable in the end</p>}
    </div>
  )
}

function Tick({
  scene,
  opening,
  ticks,
}: {
  scene: Scene<Action, unknown, Hidden>
  opening: Opening
  ticks: number
}): JSX.Element {
  const { stations, water } = opening
  const actions = scene.exchanges
    .flatMap(({ kind, action }) => (kind === 'commit' ? action : []))
    .slice(0, ticks)
  const { equipment, health } = follow(opening, actions)
  const traceOf = (name: keyof Hidden['trace'], first: number): number[] => [
    first,
    ...(scene.hidden.trace?.[name] ?? []).map((level) => level / 1000),
  ]
  const traces = [
    traceOf('moistureA', water.moisture[0]),
    traceOf('moistureB', water.moisture[1]),
    traceOf('tank', water.tank),
  ]
  const xOf = (position: number): number => 22 + (156 * position) / stations[1]
  return (
    <>
      <svg class="habitat" viewBox="0 8 200 78" role="img" aria-label="The tank and the two beds">
        <path class="track" d={`M6 ${GROUND + 8}H194`} />
        {PARTS.map((part) => {
          const level = traces[part]![actions.length]
          const [height, tone] = part === 2 ? [38, 'plain'] : [28, part === 0 ? 'first' : 'second']
          return (
            <g key={part} class={tone} transform={`translate(${xOf(positionOf(stations, part))} ${GROUND})`}>
              {level !== undefined && (
                <rect class="water" x={-14} y={-height * level} width={28} height={height * level} />
              )}
              <rect class="vessel" x={-14} y={-height} width={28} height={height} />
              {health[part] < 1 && <path class="broken" d="M-5 -16l10 10m0 -10l-10 10" />}
              <text y={21}>{part === 2 ? 'tank' : `valve ${equipment.valves[part]}`}</text>
            </g>
          )
        })}
        {BEDS.map((bed) => (
          <g key={bed} transform={`translate(${xOf(stations[bed])} ${GROUND - 28})`}>
            <path
              class={`sprout ${isViable(traces[bed]![actions.length] ?? Number.NaN) ? 'good' : 'doubt'}`}
              d="M0 0V-5Q-9 -5 -9 -13Q0 -13 0 -5Q9 -5 9 -13Q0 -13 0 -5"
            />
            {equipment.shades[bed] && <path class="vessel" d="M-17 -16L0 -23L17 -16" />}
          </g>
        ))}
        <circle class="carer" cx={xOf(equipment.position)} cy={GROUND + 8} r={4} />
      </svg>
      <MoistureTrace traces={traces.slice(0, 2)} viable={PHYSICS.viable} step={actions.length} />
      <p class="note">
        Tick {opening.tick + actions.length}
        <span>{actions.at(-1)}</span>
      </p>
    </>
  )
}

/** The valves, shades and faults are not recorded at each tick, but follow from the actions. */
function follow(opening: Opening, actions: readonly Action[]): Pick<Opening, 'equipment' | 'health'> {
  const equipment = copyEquipment(opening.equipment)
  const health: Opening['health'] = [...opening.health]
  for (const [elapsed, action] of actions.entries()) {
    const mended = operate(equipment, opening.stations, action)
    if (mended !== undefined) health[mended] = 1
    for (const { part, tick, share } of opening.breakdowns)
      if (tick === opening.tick + elapsed) health[part] = share
  }
  return { equipment, health }
}
