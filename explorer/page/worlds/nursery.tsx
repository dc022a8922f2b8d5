// The nursery as a glasshouse beside its panel. See "Events" in docs/studies/nursery.md.
import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { CHANGE_STEP, IMAGE_SIZE, VIABLE } from '../../../experiments/nursery/constants.ts'
import { Facts } from '../parts/layout.tsx'
import { Loaded } from '../parts/loaded.tsx'
import type { Stored } from '../values.ts'
import { type Climate, type Glasshouse, openGlasshouse } from './glasshouse.ts'
import { MoistureTrace } from './moisture.tsx'
import { type DrawingProps, type Scene, until, useScene } from './scene.ts'

interface Frame {
  readonly colours: readonly number[]
  readonly bands: Stored
}

interface Hidden {
  readonly layout: Record<'rain' | 'heat', readonly number[]>
  readonly truth: Record<'moisture' | 'valve' | 'shade', readonly number[]>
}

type Season = Scene<string | { action: string } | null, Partial<Climate> & { frame?: Frame }, Hidden>

export function Nursery({ run, index, rev }: DrawingProps): JSX.Element {
  const asked: { value?: Season } = useScene(run, index)
  return (
    <Loaded asked={asked}>
      {(season) => season.exchanges.length > 0 && <Step season={season} rev={rev} />}
    </Loaded>
  )
}

function Step({ season: { exchanges, hidden }, rev }: { season: Season; rev: number }): JSX.Element {
  const { layout, truth } = hidden
  const step = Math.max(0, until(exchanges, rev).length - 1)
  const { action, executed, consequence } = exchanges[step]!
  const seriesOf = (name: keyof Hidden['truth']): readonly number[] =>
    truth?.[name] ?? exchanges.flatMap((exchange) => exchange.consequence[name] ?? [])
  const [moisture, valve, shade] = (['moisture', 'valve', 'shade'] as const).map(
    (name) => seriesOf(name)[step],
  )
  if (moisture === undefined || !layout)
    return <p class="note">The true state is recorded when this season ends.</p>
  const climate = {
    moisture,
    valve: valve!,
    shade: shade!,
    rain: layout.rain[step]!,
    heat: layout.heat[step]!,
  }
  const proposed = typeof action === 'string' ? action : (action?.action ?? 'none yet')
  return (
    <div class="beside">
      <Model climate={climate} />
      <div class="panel">
        <Facts
          of={[
            ['Step', step],
            ['Action', executed ? `${proposed}, replaced by ${executed}` : proposed],
            ['Climate', step > CHANGE_STEP ? 'changed' : 'first'],
          ]}
        />
        <div class="gauges">
          {Object.entries(climate).map(([name, value]) => (
            <p key={name}>
              {name} <i style={{ '--share': value }} /> <span>{value.toFixed(2)}</span>
            </p>
          ))}
        </div>
        <MoistureTrace traces={[seriesOf('moisture')]} viable={VIABLE} step={step} />
        <p class="note">Moisture over the season, and its viable band</p>
        {consequence.frame && <Seen frame={consequence.frame} />}
      </div>
    </div>
  )
}

function Model({ climate }: { climate: Climate }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [house, setHouse] = useState<Glasshouse | null>()
  useEffect(() => {
    const opened = openGlasshouse(canvas.current!)
    setHouse(opened)
    return () => opened?.close()
  }, [])
  useEffect(() => house?.show(climate), [house, ...Object.values(climate)])
  if (house === null) return <p class="note">This browser has no WebGL, so the glasshouse is not drawn.</p>
  return <canvas ref={canvas} class="glasshouse" role="img" aria-label="The glasshouse" />
}

/** Each run of one colour in a band of rows is a rectangle. */
function Seen({ frame }: { frame: Frame }): JSX.Element {
  const bands = frame.bands.bytes()
  const runs: JSX.Element[] = []
  for (let read = 0, y = 0; read < bands.length;) {
    const height = bands[read++]!
    for (let x = 0; x < IMAGE_SIZE && read < bands.length; x += bands[read]!, read += 2) {
      const fill = `#${frame.colours[bands[read + 1]!]!.toString(16).padStart(6, '0')}`
      runs.push(<rect x={x} y={y} width={bands[read]} height={height} fill={fill} />)
    }
    y += height
  }
  return (
    <div class="controls">
      <svg
        width={96}
        viewBox={`0 0 ${IMAGE_SIZE} ${IMAGE_SIZE}`}
        shape-rendering="crispEdges"
        role="img"
        aria-label="What the learner saw"
      >
        {runs}
      </svg>
      <span class="note">All that the learner saw</span>
    </div>
  )
}
