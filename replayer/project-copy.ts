import { constants, copyFileSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { AntelogError } from '../events/errors.ts'
import { formatBytes } from '../events/limits.ts'
import { findUpwards, isInstalled, LEFT_OUT, Project, statOf } from '../recorder/exec/project.ts'

const MOST_BYTES = 2 * 1024 ** 3
const MOST_FILES = 100_000

export interface Omissions {
  /** A folder among these is there, but empty. */
  readonly emptied: readonly string[]
  readonly absent: ReadonlySet<string>
}

/** Copies a project into `parent`, but for some paths, so that a replay writes over no file of the user's. */
export function copyProject(project: Project, parent: string, { emptied, absent }: Omissions): Project {
  const copy = new Project(join(parent, basename(project.root) || 'project'))
  const steps: (() => void)[] = []
  let bytes = 0
  const folders: [from: string, to: string][] = [[project.root, copy.root]]
  for (const [folder, target] of folders) {
    steps.push(() => mkdirSync(target, { recursive: true }))
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const [from, to] = [join(folder, entry.name), join(target, entry.name)]
      const stats = statOf(from)
      if (!stats || absent.has(from) || LEFT_OUT.includes(entry.name) || from === dirname(parent)) continue
      const real = entry.isSymbolicLink() ? realpathSync(from) : from
      if (emptied.includes(from)) {
        if (stats.isDirectory()) steps.push(() => mkdirSync(to))
      } else if (stats.isDirectory() && isInstalled(from)) steps.push(() => symlinkSync(from, to))
      else if (real !== from && project.holds(real))
        steps.push(() => symlinkSync(copy.pathOf(project.nameOf(real)), to))
      // A link that leads out of the project is copied as what it leads to: a write would pass through it.
      else if (stats.isDirectory()) folders.push([from, to])
      else if (stats.isFile()) {
        bytes += stats.size
        steps.push(() => copyFileSync(from, to, constants.COPYFILE_FICLONE))
      }
    }
    if (bytes > MOST_BYTES || steps.length > MOST_FILES) throw tooLarge(project)
  }
  for (const step of steps) step()
  const packages = findUpwards(dirname(project.root), 'node_modules')
  if (packages) symlinkSync(join(packages, 'node_modules'), join(parent, 'node_modules'))
  return copy
}

function tooLarge({ root }: Project): AntelogError {
  const message = [
    `a replay runs in a copy of ${root}, which holds more than ${formatBytes(MOST_BYTES)} or ${MOST_FILES} files.`,
    'Pass --in-place to run in the project itself, where the command may overwrite what it wrote before.',
  ]
  return new AntelogError('over-limit', message.join(' '))
}
