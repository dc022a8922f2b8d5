import { globSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { sha256 } from '../events/hash.ts'
import { type Manifest, studyHash } from '../recorder/built-ins.ts'
import { compileStudy } from '../recorder/compile.ts'
import { frozenOf } from '../recorder/prepare.ts'

const SUFFIX = '.study.ts'

/** Compiles each `experiments/…/<name>.study.ts` as a user's study would be, and checks both of its plans. */
export async function buildStudies(): Promise<void> {
  const paths = globSync(`experiments/**/*${SUFFIX}`)
  await Promise.all(paths.map((path) => buildStudy(basename(path, SUFFIX), path)))
}

async function buildStudy(name: string, path: string): Promise<void> {
  const folder = `dist/studies/${name}`
  mkdirSync(folder, { recursive: true })
  const compiled = await compileStudy(path)
  const files: Record<string, string> = {}
  const readFile = (file: string): Uint8Array => {
    const bytes = compiled.readFile(file)
    files[file] = sha256(bytes)
    writeFileSync(`${folder}/${files[file]}`, bytes)
    return bytes
  }
  const studies: string[] = []
  for (const quick of [false, true]) {
    const { plan } = await frozenOf({ ...compiled, readFile }, { quick })
    if (plan.name !== name) throw new Error(`${path} defines the study ${plan.name}, and not ${name}`)
    studies.push(studyHash(plan, sha256(compiled.code)))
  }
  writeFileSync(`${folder}/study.js`, compiled.code)
  writeFileSync(
    `${folder}/manifest.json`,
    JSON.stringify({ sources: compiled.sources, files, studies } satisfies Manifest),
  )
}
