// What the replay of a command leaves open, however well it matched.
import { existsSync } from 'node:fs'
import { formatCount } from '../events/numbers.ts'
import { Project, unwrittenOf } from '../recorder/exec/project.ts'
import type { CommandRecord } from './command-record.ts'

const MOST_NAMES = 5

export function gapsOf(record: CommandRecord, project: Project, inPlace = false): string[] {
  const { command, ended, created, changed, isPartial } = record
  const declared = (command?.outputs ?? []).map((name) => project.pathOf(name))
  const unwritten = ended ? unwrittenOf(project, declared, ended.data.outputs) : []
  const kept = [...changed, ...(inPlace ? created : [])].filter((name) => {
    const path = project.pathOf(name)
    return existsSync(path) && !declared.some((output) => new Project(output).holds(path))
  })
  const unknown = 'that it did not read back files of its recorded run'
  return [
    ...unwritten.map(
      (path) => `the declared output ${project.nameOf(path)}, which the recorded command did not write`,
    ),
    ...(kept.length > 0
      ? [`that it did not read back what was written during its recorded run: ${listNames(kept)}`]
      : []),
    ...(ended ? [] : [`${unknown}: no "antelog exec" saw that run end, and noted them`]),
    ...(isPartial ? [`${unknown}: the project's files were too many, or closed, to note them all`] : []),
  ]
}

export function listNames(names: readonly string[]): string {
  const more = names.length - MOST_NAMES
  return names.slice(0, MOST_NAMES).join(', ') + (more > 0 ? `, and ${formatCount(more)} more` : '')
}
