import type { Sample } from './measure.ts'

export interface Entrant {
  readonly name: string
  /** How many things one sample does. A slow peer is given fewer. */
  readonly count: number
  sample(): Sample
}

export function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b)
  return (sorted[Math.floor((sorted.length - 1) / 2)]! + sorted[Math.floor(sorted.length / 2)]!) / 2
}

const figure = (number: number): string => number.toLocaleString('en-US', { maximumSignificantDigits: 3 })
const spread = (numbers: readonly number[]): string =>
  `${figure(median(numbers))} (${figure(Math.min(...numbers))} to ${figure(Math.max(...numbers))})`

/**
 * Samples the entrants in turn, round after round, so that a drift of the machine meets them all. Each ratio
 * is the first entrant's speed over another's in the same round. With no `unit`, times are printed for rates.
 */
export function compare(
  title: string,
  unit: string | undefined,
  rounds: number,
  entrants: readonly Entrant[],
): void {
  const samples = Array.from({ length: rounds }, () => entrants.map((entrant) => entrant.sample()))
  const ratesOf = (index: number): number[] =>
    samples.map((round) => entrants[index]!.count / round[index]!.seconds)
  console.log(`\n${title}`)
  for (const [index, { name }] of entrants.entries()) {
    const rates = ratesOf(index)
    const speed = unit ? `${spread(rates)} ${unit}/s` : `${spread(rates.map((rate) => 1000 / rate))} ms`
    const peak = `${Math.round(Math.max(...samples.map((round) => round[index]!.peakMegabytes)))} MB`
    const ratio =
      index === 0
        ? ''
        : `${entrants[0]!.name} is ×${spread(ratesOf(0).map((rate, round) => rate / rates[round]!))}`
    console.log(`  ${name.padEnd(16)}${speed.padEnd(48)}${peak.padStart(8)}  ${ratio}`)
  }
}
