import { readFileSync } from 'node:fs'

/** The fenced blocks of a page that are in this language, in order. */
export function blocksOf(page: string, language: string): string[] {
  const text = readFileSync(new URL(`../${page}`, import.meta.url), 'utf8')
  return [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)].flatMap(([, found, block]) =>
    found === language ? [block] : [],
  )
}
