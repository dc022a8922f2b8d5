/** At most `most` characters, with a mark where some were left off. */
export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text
}

export function describeLabels(labels: Readonly<Record<string, string | number | boolean>>): string {
  return Object.entries(labels)
    .map(([label, value]) => `${label}=${value}`)
    .join(', ')
}
