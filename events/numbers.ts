// Numbers as the command and the explorer print them.

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** `3 runs`, `1 run`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`
}

/** Four significant digits, but every digit before the point. `--json` has them all. */
export function formatNumber(value: number | boolean | null | undefined): string {
  if (value === null || value === undefined) return 'missing'
  if (typeof value === 'boolean' || !Number.isFinite(value)) return String(value)
  if (Object.is(value, -0)) return '-0'
  return Math.abs(value) >= 1000 && Math.abs(value) < 1e21
    ? formatCount(Math.round(value))
    : String(Number(value.toPrecision(4)))
}
