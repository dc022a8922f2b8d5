import { select } from 'd3-selection'
import { type D3ZoomEvent, zoom, zoomIdentity } from 'd3-zoom'
import type { JSX } from 'preact'
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { parseEventName } from '../../../events/names.ts'
import type { Candidate } from '../../../projections/lineage/family.ts'
import type { LineageView as Lineage } from '../../queries/run.ts'
import { hrefOf } from '../route.ts'
import { layOut, type Place } from './lineage-layout.ts'

export const TONES: Readonly<Record<Candidate['status'], string>> = {
  founder: 'first',
  undecided: 'plain',
  promoted: 'good',
  restored: 'good',
  rejected: 'bad',
  'rolled back': 'doubt',
}

const RADIUS = 9
const PADDING = 44
const SCALES: [number, number] = [0.05, 4]
const PAN_PIXELS = 60
const PANS = new Map([
  ['ArrowLeft', [1, 0]],
  ['ArrowRight', [-1, 0]],
  ['ArrowUp', [0, 1]],
  ['ArrowDown', [0, -1]],
])

export function Graph({
  stream,
  lineage,
  selected,
}: {
  stream: string
  lineage: Lineage
  selected: string
}): JSX.Element {
  const { items, rollbacks, incumbents } = lineage
  const { places, column, width, height } = useMemo(() => layOut(items), [items])
  const candidates = new Map(items.map((candidate) => [candidate.id, candidate]))
  const svg = useRef<SVGSVGElement>(null)
  const sheet = useRef<SVGGElement>(null)
  const behaviour = useMemo(
    () =>
      zoom<SVGSVGElement, unknown>()
        .scaleExtent(SCALES)
        .on('zoom', ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) =>
          sheet.current!.setAttribute('transform', `${transform}`),
        ),
    [],
  )
  const frame = (): ReturnType<typeof select<SVGSVGElement, unknown>> => select(svg.current!)

  /** A graph that would be unreadable at `leastScale` is shown around the chosen candidate instead. */
  function fitTo(leastScale: number): void {
    const { clientWidth, clientHeight } = svg.current!
    const scale = Math.min(1.4, (clientWidth - 2 * PADDING) / width, (clientHeight - 2 * PADDING) / height)
    const within = (wanted: number, length: number, room: number): number => {
      const half = Math.min(length, (room - 2 * PADDING) / Math.max(scale, leastScale)) / 2
      return Math.max(half, Math.min(length - half, wanted))
    }
    const chosen = places.get(selected)!
    const [x, y] = [within(chosen.x, width, clientWidth), within(chosen.y, height, clientHeight)]
    const centred = zoomIdentity
      .translate(clientWidth / 2, clientHeight / 2)
      .scale(Math.max(scale, leastScale))
    frame().call(behaviour.transform, centred.translate(-x, -y))
  }

  function pan(event: KeyboardEvent): void {
    const [x, y] = PANS.get(event.key) ?? []
    if (x === undefined) return
    event.preventDefault()
    frame().call(behaviour.translateBy, x * PAN_PIXELS, y! * PAN_PIXELS)
  }

  function reveal(event: FocusEvent, { x, y }: Place): void {
    if ((event.target as Element).matches(':focus-visible')) frame().call(behaviour.translateTo, x, y)
  }

  useLayoutEffect(() => {
    frame().call(behaviour)
    fitTo(0.8)
  }, [])

  return (
    <figure class="graph">
      <svg
        ref={svg}
        aria-label="Lineage graph"
        onKeyDown={pan}
        style={{ height: `${Math.min(520, Math.max(220, 1.2 * height + 2 * PADDING))}px` }}
      >
        <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0L8 4L0 8z" fill="var(--doubt)" />
        </marker>
        <g ref={sheet}>
          {items.flatMap(({ id, parents, status }) =>
            parents.map((parent) => (
              <path
                key={parent + id}
                class={`edge ${TONES[status]}`}
                d={edgeOf(places.get(parent)!, places.get(id)!, column)}
              />
            )),
          )}
          {rollbacks.map(({ event, from, to }) => {
            const [start, end] = [places.get(from ?? to), places.get(to)]
            return (
              start &&
              end && <path key={event} class="rollback" d={arcOf(start, end)} marker-end="url(#arrow)" />
            )
          })}
          {[...places].map(([id, place]) => {
            const { stream: name, rev } = parseEventName(id)!
            const { status, lineage: line } = candidates.get(id) ?? {}
            const label = `@${rev}${name === stream ? '' : ' of another run'}`
            return (
              <a
                key={id}
                href={hrefOf('lineage', { name, select: rev })}
                aria-label={`${label}: ${status ?? 'a parent elsewhere'}`}
                aria-current={id === selected}
                onFocus={(event) => reveal(event, place)}
              >
                <g
                  class={`node ${status ? TONES[status] : 'elsewhere'}`}
                  transform={`translate(${place.x} ${place.y})`}
                >
                  <circle class="halo" r={RADIUS + 8} />
                  {incumbents.some((one) => one.id === id) && <circle class="ring" r={RADIUS + 3.5} />}
                  <circle r={RADIUS} />
                  {status === 'rejected' && <path d="M-3.5 -3.5l7 7m0 -7l-7 7" />}
                  <text y={RADIUS + 15}>{label}</text>
                  {status === 'founder' && incumbents.length > 1 && (
                    <text class="lineage" x={-RADIUS - 8} y={4}>
                      {line}
                    </text>
                  )}
                </g>
              </a>
            )
          })}
        </g>
      </svg>
      <figcaption class="controls">
        <span class="mark first">founder</span>
        <span class="mark good">promoted</span>
        <span class="mark bad">rejected</span>
        <span class="mark doubt">rolled back</span>
        <span class="note">A ring marks the incumbent, and a dashed arrow a rollback.</span>
        <span class="place" />
        <button type="button" aria-label="Zoom in" onClick={() => frame().call(behaviour.scaleBy, 1.4)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => frame().call(behaviour.scaleBy, 1 / 1.4)}>
          −
        </button>
        <button type="button" onClick={() => fitTo(SCALES[0])}>
          Fit
        </button>
      </figcaption>
    </figure>
  )
}

function edgeOf(from: Place, to: Place, column: number): string {
  const [turn, middle] = [to.x - column, to.x - column / 2]
  return `M${from.x} ${from.y}H${turn}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`
}

/** Over the top. A rollback that keeps the incumbent is a loop. */
function arcOf(from: Place, to: Place): string {
  const [rise, lean] = from === to ? [26, 12] : [Math.min(60, 24 + Math.abs(from.x - to.x) / 8), 0]
  const top = (from.y + to.y) / 2 - RADIUS - rise
  return `M${from.x + 4} ${from.y - RADIUS}C${from.x + lean} ${top} ${to.x - lean} ${top} ${to.x - 4} ${to.y - RADIUS - 1}`
}
