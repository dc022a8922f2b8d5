/** A table's columns for a difference that is grouped by seed: its mean and its 95% interval. */
export function pairedColumns(difference: string): Record<string, string> {
  return { difference: `mean(${difference})`, lower: `lower(${difference})`, upper: `upper(${difference})` }
}
