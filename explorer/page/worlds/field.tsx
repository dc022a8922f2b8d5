// The foragers' field. See "Events" in docs/studies/forage.md.
import type { JSX } from 'preact'
import { Facts } from '../parts/layout.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { type DrawingProps, type Exchange, until, useScene } from './scene.ts'

interface Layout {
  readonly sites: readonly { name: string; x: number; y: number; travelTicks: number }[]
  readonly handlingTicks: number
  readonly foragers: number
  readonly battery: number
  readonly seasons: readonly string[]
  readonly phaseTicks: number
}

interface Orders {
  readonly send: readonly (readonly [forager: number, site: number])[]
}

interface News {
  readonly paused?: boolean
  readonly arrived?: readonly (readonly [forager: number, harvest: number, battery: number])[]
}

interface Forager {
  battery: number
  trip?: { readonly site: number; ticks: number }
}

const MOST_FORAGERS = 100
const GOLDEN_ANGLE = 2.39996

export function Field({ run, index, rev }: DrawingProps): JSX.Element {
  return (
    <Loaded asked={useScene<Orders, News, { layout: Layout }>(run, index)}>
      {({ exchanges, hidden: { layout } }) =>
        layout && (
          <Tick layout={layout} ticks={until(exchanges, rev).filter(({ kind }) => kind === 'commit')} />
        )
      }
    </Loaded>
  )
}

function Tick({ layout, ticks }: { layout: Layout; ticks: readonly Exchange<Orders, News>[] }): JSX.Element {
  const { sites, seasons, phaseTicks } = layout
  const { foragers, harvests } = follow(layout, ticks)
  const phase = Math.floor(Math.max(0, ticks.length - 1) / phaseTicks)
  const all = harvests.flat()
  return (
    <div class="beside">
      <svg class="field" viewBox="-72 -52 144 120" role="img" aria-label="The foragers' field">
        {[20, 40].map((radius) => (
          <circle key={radius} class="contour" r={radius} />
        ))}
        {sites.map(({ name, x, y }, site) => {
          const last = harvests[site]!.at(-1)
          return (
            <g key={name}>
              <line class="track" x2={x} y2={-y} />
              <circle
                class={`site ${last === undefined ? 'plain' : last < 0 ? 'bad' : 'good'}`}
                cx={x}
                cy={-y}
                r={9}
              />
              <text x={x + Math.sign(x) * 12} y={-y} text-anchor={x < 0 ? 'end' : 'start'}>
                {name}
                <tspan class="soft" x={x + Math.sign(x) * 12} dy={5}>
                  {last === undefined ? 'unvisited' : `last ${(last / 100).toFixed(2)}`}
                </tspan>
              </text>
            </g>
          )
        })}
        <rect class="station" x={-8} y={-8} width={16} height={16} rx={2} />
        <text x={-11} y={1} text-anchor="end">
          station
        </text>
        {foragers.map((forager, id) => (
          <circle key={id} class="forager" r={1.1} style={{ transform: placeOf(layout, forager, id) }} />
        ))}
      </svg>
      <div class="panel">
        <ol class="seasons" aria-label="Ecologies">
          {seasons.map((season, at) => (
            <li key={at} aria-current={at === phase}>
              {season}
            </li>
          ))}
        </ol>
        <Facts
          of={[
            ['Tick', `${ticks.length}${ticks.at(-1)?.consequence.paused ? ', calibrating' : ''}`],
            ['Cargo', (all.reduce((sum, harvest) => sum + Math.max(0, harvest), 0) / 100).toFixed(2)],
            ['Toxic loads home', all.filter((harvest) => harvest < 0).length],
            ['Out', `${foragers.filter(({ trip }) => trip).length} of ${foragers.length}`],
          ]}
        />
        <p class="note">Batteries, as last reported</p>
        <div class="batteries">
          {foragers.map(({ battery }, id) => (
            <i key={id} title={`${battery / 100}`} style={{ '--share': battery / layout.battery }} />
          ))}
        </div>
      </div>
    </div>
  )
}

/** Where the ticks leave each forager, and what has come home from each site. */
function follow(
  layout: Layout,
  ticks: readonly Exchange<Orders, News>[],
): { foragers: Forager[]; harvests: number[][] } {
  const foragers = Array.from(
    { length: Math.min(layout.foragers, MOST_FORAGERS) },
    (): Forager => ({ battery: layout.battery }),
  )
  const harvests = layout.sites.map((): number[] => [])
  for (const { action, consequence } of ticks) {
    for (const [id, site] of action.send) foragers[id]!.trip = { site, ticks: 0 }
    for (const { trip } of consequence.paused ? [] : foragers) if (trip) trip.ticks++
    for (const [id, harvest, battery] of consequence.arrived ?? []) {
      harvests[foragers[id]!.trip!.site]!.push(harvest)
      foragers[id] = { battery }
    }
  }
  return { foragers, harvests }
}

/** Each keeps its own spot in the crowd, on a sunflower's spiral. */
function placeOf({ sites, handlingTicks }: Layout, { trip }: Forager, id: number): string {
  const { x, y, travelTicks } = sites[trip?.site ?? 0]!
  const share = trip
    ? Math.min(trip.ticks, travelTicks, 2 * travelTicks + handlingTicks - trip.ticks) / travelTicks
    : 0
  const [radius, angle] = [1.5 * Math.sqrt(id + 0.5), id * GOLDEN_ANGLE]
  return `translate(${share * x + radius * Math.cos(angle)}px, ${-share * y + radius * Math.sin(angle)}px)`
}
