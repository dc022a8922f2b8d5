// Paired differences with their interval, one strip for each group.

import { dot, ruleX, ruleY, text } from '@observablehq/plot'
import type { JSX } from 'preact'
import type { Contrast } from '../../../domain/claim.ts'
import { formatCount, formatNumber } from '../../../events/numbers.ts'
import { describeLabels } from '../../../events/text.ts'
import { usePlot } from './plot.tsx'

export interface Strip extends Contrast {
  /** The link to the events behind the interval, or with a number, behind one of its points. */
  hrefOf(point?: number): string
}

const MOST_POINTS = 400
const MOST_STRIPS = 40
const NARROW = 520
const MARGINS = { marginTop: 4, marginBottom: 28, marginLeft: 8, marginRight: 8 }
const ACCENT = 'var(--accent)'
const HALO = { fill: 'var(--ink)', stroke: 'var(--paper)', strokeWidth: 5 }

export function Intervals({ strips: all }: { strips: readonly Strip[] }): JSX.Element {
  const strips = all.slice(0, MOST_STRIPS).map((strip, row) => ({ ...strip, row }))
  const { of, level, points: firstPoints } = all[0]!
  const points = strips.flatMap(({ points, row, hrefOf }) =>
    points.slice(0, MOST_POINTS).map(({ labels, value }, index) => ({
      value,
      // Spread by a fixed rule, so that equal values can be told apart and the figure is always the same.
      y: row + 0.42 + 0.2 * ((index * 0.618) % 1),
      href: hrefOf(index),
      title: `${describeLabels(labels)}: ${value}`,
    })),
  )
  // On an axis of one value, Plot would draw an interval of no width right across.
  const domain = strips.every(({ lower, upper }) => lower === 0 && upper === 0) ? [-1, 1] : undefined
  const [holder] = usePlot(
    (width) => {
      const isNarrow = width < NARROW
      const heading = { y: ({ row }: { row: number }) => row + 0.17 }
      const interval = { y: ({ row }: { row: number }) => row + 0.82, href: (strip: Strip) => strip.hrefOf() }
      return {
        height: strips.length * (isNarrow ? 84 : 62) + 32,
        ...MARGINS,
        x: { domain, nice: true, label: null, ticks: width / 90, tickSize: 4, line: true },
        y: { domain: [strips.length, 0], axis: null },
        marks: [
          ruleX([0], { stroke: 'var(--soft)', strokeDasharray: '2 3' }),
          ruleY(strips.slice(1), { y: 'row', stroke: 'var(--rule)' }),
          dot(points, {
            x: 'value',
            y: 'y',
            r: 2.8,
            fill: 'var(--soft)',
            fillOpacity: 0.6,
            href: 'href',
            title: 'title',
          }),
          ruleY(strips, { ...interval, x1: 'lower', x2: 'upper', stroke: ACCENT, strokeWidth: 2.5 }),
          dot(strips, { ...interval, x: 'mean', r: 4.5, fill: ACCENT, stroke: 'var(--paper)' }),
          text(strips, {
            ...heading,
            ...HALO,
            frameAnchor: 'left',
            fontWeight: 600,
            dy: isNarrow ? -6 : 0,
            text: ({ group }) => Object.values(group).join(', '),
          }),
          text(strips, {
            ...heading,
            ...HALO,
            href: interval.href,
            frameAnchor: isNarrow ? 'left' : 'right',
            dy: isNarrow ? 9 : 0,
            text: summaryOf,
          }),
        ],
      }
    },
    [JSON.stringify(all)],
  )
  const isCut = all.length > MOST_STRIPS || all.some(({ n }) => n > MOST_POINTS)
  return (
    <figure class="intervals">
      <div class="plot" ref={holder} />
      <figcaption>
        <code>{of}</code>. Each dot is one {Object.keys(firstPoints[0]?.labels ?? {}).join(' and ')}. The bar
        is the {formatNumber(100 * level)}% t interval of their mean.
        {isCut &&
          ` At most the first ${MOST_STRIPS} groups are drawn, each with its first ${MOST_POINTS} dots.`}
      </figcaption>
    </figure>
  )
}

function summaryOf({ mean, lower, upper, n }: Contrast): string {
  return `${formatNumber(mean)}  [${formatNumber(lower)}, ${formatNumber(upper)}]  n = ${formatCount(n)}`
}
