import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import type { Metafile } from 'esbuild'

/** Bundling drops the libraries' licence comments, so their licences ship in one file. */
export function writeNotices(metafiles: readonly Metafile[]): void {
  const inputs = metafiles.flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []))
  const namesByText = new Map<string, string[]>()
  for (const folder of [...folders].sort()) {
    const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name))
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'))
    const text =
      files.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim()).join('\n\n') ||
      `Licence: ${license}`
    namesByText.getOrInsert(text, []).push(name)
  }
  const sections = [...namesByText].map(([text, names]) => `${names.join(', ')}\n\n${text}\n`)
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', sections.join(`\n${'-'.repeat(80)}\n\n`))
}
