import stringWidth from 'fast-string-width'
import { formatCount } from '../../events/numbers.ts'
import { oneLine } from '../output.ts'

export { counted, formatCount, formatNumber } from '../../events/numbers.ts'

/** Aligned columns. Those from `firstNumeric` on are set to the right. */
export function table(
  rows: readonly (readonly string[])[],
  firstNumeric = Number.POSITIVE_INFINITY,
): string[] {
  const cells = rows.map((row) =>
    row
      .map(oneLine)
      .map((text) => ({ text, width: /^[ -~]*$/.test(text) ? text.length : stringWidth(text) })),
  )
  const widths: number[] = []
  for (const row of cells)
    for (const [column, { width }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width)
  return cells.map((row) => {
    const padded = row.map(({ text, width }, column) => {
      const padding = ' '.repeat(widths[column]! - width)
      return column >= firstNumeric ? padding + text : text + padding
    })
    return padded.join('  ').trimEnd()
  })
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`)
}

/** A heading over indented lines, or nothing where there are none. */
export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [heading, ...indent(lines)]
}

/** The first `most` lines, and a count of the others. */
export function firstOf(lines: readonly string[], most: number): string[] {
  return lines.length <= most
    ? [...lines]
    : [...lines.slice(0, most), `… and ${formatCount(lines.length - most)} more`]
}
