// One metric of one run, or of two. Values with no height stand in lanes of their own below the line.

import { dot, line, type PlotOptions, pointerX, tip } from '@observablehq/plot'
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { formatEventName } from '../../../events/names.ts'
import { counted, formatNumber } from '../../../events/numbers.ts'
import type { Chart } from '../../queries/run.ts'
import { useAnswers } from '../answers.ts'
import { IS_REPORT } from '../report-file.ts'
import { eventHref } from './links.tsx'
import { usePlot } from './plot.tsx'

export interface Trace {
  readonly stream: string
  readonly chart: Chart
}

interface Point {
  readonly rev: number
  readonly x: number
  readonly value: number | null
  readonly href: string
  readonly colour: string
  /** A new stroke begins wherever the steps go back. */
  readonly stroke: string
}

type Range = readonly [from: number, to: number]

const COLOURS = ['var(--accent)', 'var(--second)']
const MARGINS = { marginLeft: 58, marginRight: 12, marginTop: 8 }
const MOST_DOTS = 60
const LEAST_DRAG_PIXELS = 6

/** `rev` marks the last value that the first run had recorded by then. */
export function MetricChart({ traces: whole, rev }: { traces: readonly Trace[]; rev?: number }): JSX.Element {
  const { metric, count } = whole[0]!.chart
  const [range, setRange] = useState<Range>()
  const [drag, setDrag] = useState<Range>()
  const questions = range && !IS_REPORT ? whole.map(({ stream }) => [stream, metric, ...range]) : []
  const zoomed = useAnswers('zoom', questions).value
  const charts = whole.map(({ chart }, index) => (range && zoomed?.[index]) || chart)
  const points = whole
    .flatMap(({ stream }, index) => pointsOf(stream, charts[index]!, COLOURS[index]!))
    .filter(({ x }) => !range || (x >= range[0] && x <= range[1]))
  const hasSteps = whole[0]!.chart.points.some(([, , step]) => step !== null)
  const [holder, plot] = usePlot((width) => optionsOf(points, width), [...charts, range])
  const [lanes] = usePlot(() => lanesOf(points), [...charts, range])
  const scale = plot?.scale('x')
  const current = points.findLast((point) => point.colour === COLOURS[0] && point.rev <= (rev ?? -1))
  const xOf = (event: PointerEvent): number => event.clientX - holder.current!.getBoundingClientRect().left

  function endDrag(): void {
    const [from = 0, to = 0] = drag?.toSorted((a, b) => a - b) ?? []
    if (to - from >= LEAST_DRAG_PIXELS) setRange([scale!.invert!(from), scale!.invert!(to)])
    setDrag(undefined)
  }

  return (
    <figure class="chart" aria-label={metric}>
      <figcaption>
        <b>{metric}</b>
        <span class="note">
          {counted(count, 'value')} {hasSteps ? 'by step' : 'in order'}
          {charts[0]!.points.length < charts[0]!.count && ', thinned to their extremes'}
        </span>
        {range && (
          <button type="button" class="quiet" onClick={() => setRange(undefined)}>
            Zoom out
          </button>
        )}
      </figcaption>
      <div
        class="stage"
        onPointerDown={(event) => setDrag([xOf(event), xOf(event)])}
        onPointerMove={(event) => drag && setDrag([drag[0], xOf(event)])}
        onPointerUp={endDrag}
        onPointerLeave={endDrag}
      >
        <div class="plot" ref={holder} />
        {current && scale && <div class="cursor" style={{ left: `${scale.apply(current.x)}px` }} />}
        {drag && (
          <div
            class="brush"
            style={{ left: `${Math.min(...drag)}px`, width: `${Math.abs(drag[1] - drag[0])}px` }}
          />
        )}
      </div>
      <div class="plot lanes" ref={lanes} hidden={!points.some(isSpecial)} />
    </figure>
  )
}

function pointsOf(stream: string, { points }: Chart, colour: string): Point[] {
  let [strokes, last] = [0, Number.NEGATIVE_INFINITY]
  return points.map(([rev, index, step, value]) => {
    const x = step ?? index
    if (x < last) strokes++
    last = x
    return {
      rev,
      x,
      value,
      colour,
      href: eventHref(formatEventName(stream, rev)),
      stroke: `${colour} ${strokes}`,
    }
  })
}

function optionsOf(points: readonly Point[], width: number): PlotOptions {
  const heightOf = ({ value }: Point): number => (Number.isFinite(value) ? value! : Number.NaN)
  const place = { x: 'x', y: heightOf }
  // A value between gaps has no line to show it.
  const isAlone = (point: Point, index: number): boolean =>
    [points[index - 1], points[index + 1]].every(
      (next) => next?.stroke !== point.stroke || !Number.isFinite(next.value),
    )
  const dots = points.filter(
    (point, at) => Number.isFinite(point.value) && (points.length <= MOST_DOTS || isAlone(point, at)),
  )
  const isWhole = points.every(({ x }) => Number.isInteger(x))
  return {
    ...MARGINS,
    height: 170,
    marginBottom: 24,
    x: {
      type: 'linear',
      domain: extentOf(points),
      label: null,
      ticks: width / 90,
      tickSize: 0,
      tickPadding: 8,
      line: true,
      tickFormat: (x) => (isWhole && x % 1 ? '' : formatNumber(x)),
    },
    y: {
      type: 'linear',
      label: null,
      ticks: 4,
      tickSize: 0,
      grid: true,
      nice: true,
      tickFormat: formatNumber,
    },
    color: { type: 'identity' },
    marks: [
      line(points, { ...place, z: 'stroke', stroke: 'colour', strokeWidth: 1.4 }),
      dot(dots, { ...place, r: 2.8, fill: 'colour', href: 'href' }),
      tip(
        points,
        pointerX({
          ...place,
          title: ({ x, value, rev }: Point) => `${value} at ${x}\nevent @${rev}`,
          fill: 'var(--paper)',
          stroke: 'var(--soft)',
          pathFilter: 'none',
        }),
      ),
    ],
  }
}

function lanesOf(all: readonly Point[]): PlotOptions {
  const points = all.filter(isSpecial)
  const laneOf = ({ value }: Point): string => formatNumber(value)
  return {
    ...MARGINS,
    height: 16 * new Set(points.map(laneOf)).size + 10,
    marginBottom: 2,
    x: { type: 'linear', domain: extentOf(all), axis: null },
    y: { type: 'point', label: null, tickSize: 0, tickPadding: 8, grid: true },
    color: { type: 'identity' },
    marks: [
      dot(points, {
        x: 'x',
        y: laneOf,
        symbol: 'times',
        r: 3.5,
        stroke: 'colour',
        href: 'href',
        title: laneOf,
      }),
    ],
  }
}

function isSpecial({ value }: Point): boolean {
  return !Number.isFinite(value) || Object.is(value, -0)
}

function extentOf(points: readonly Point[]): Range {
  const xs = points.map(({ x }) => x)
  return xs.length === 0 ? [0, 1] : [Math.min(...xs), Math.max(...xs)]
}
