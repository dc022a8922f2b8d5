// A replay must not find what its recorded command left behind, or it may only read that back.
import { type Dirent, existsSync, opendirSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { DataOf } from '../../events/types.ts'
import { isInstalled, LEFT_OUT, type Project } from './project.ts'

/** These keep recording quick beside a data set, and its note small. */
const MOST_ENTRIES = 20_000
const MOST_IN_FOLDER = 5_000
const MOST_NAMES = 1_000

export type Traces = Pick<DataOf<'command.noted'>, 'created' | 'changed' | 'partial'>

/** Tells what has appeared in a project, and which of its files have changed, since it was made. */
export class ProjectWatch {
  /** For each folder that was read whole, its entries' stamps by name. */
  private readonly before = new Map<string, Map<string, string | undefined>>()
  private isPartial = false

  constructor(
    private readonly project: Project,
    private readonly ledger: string,
  ) {
    const folders = [project.root]
    let room = MOST_ENTRIES
    for (const folder of folders) {
      const most = Math.min(room, MOST_IN_FOLDER)
      const entries = this.list(folder, most)
      room -= (entries?.length ?? most) + 1
      if (!entries) continue
      const stamps = new Map(entries.map(({ name }) => [name, stampOf(join(folder, name))]))
      this.before.set(folder, stamps)
      for (const entry of entries) {
        const path = join(folder, entry.name)
        if (stamps.get(entry.name) === FOLDER && this.isCopied(path, entry)) folders.push(path)
      }
    }
  }

  /** A new folder stands for all that is in it. */
  traces(): Traces {
    const [created, changed]: [string[], string[]] = [[], []]
    for (const [folder, stamps] of this.before) {
      if (!existsSync(folder)) continue
      for (const { name } of this.list(folder, MOST_ENTRIES) ?? []) {
        const path = join(folder, name)
        if (!stamps.has(name)) created.push(path)
        else if (stamps.get(name) !== stampOf(path)) changed.push(path)
      }
    }
    const namesOf = (paths: string[]): string[] => {
      const names = paths.slice(0, MOST_NAMES).map((path) => this.project.nameOf(path))
      return names.sort()
    }
    const isCut = Math.max(created.length, changed.length) > MOST_NAMES
    return {
      ...(created.length > 0 && { created: namesOf(created) }),
      ...(changed.length > 0 && { changed: namesOf(changed) }),
      ...((this.isPartial || isCut) && { partial: true }),
    }
  }

  /** A link within the project is watched where it leads. */
  private isCopied(folder: string, entry: Dirent): boolean {
    return !isInstalled(folder) && !(entry.isSymbolicLink() && this.project.holds(realpathSync(folder)))
  }

  private list(folder: string, most: number): Dirent[] | undefined {
    const entries = most > 0 ? readAtMost(folder, most) : undefined
    this.isPartial ||= !entries
    return entries?.filter(({ name }) => !LEFT_OUT.includes(name) && join(folder, name) !== this.ledger)
  }
}

/** Nothing where the folder holds more, or is closed to this user. */
function readAtMost(folder: string, most: number): Dirent[] | undefined {
  try {
    using listing = opendirSync(folder)
    const entries: Dirent[] = []
    for (let entry = listing.readSync(); entry; entry = listing.readSync())
      if (entries.push(entry) > most) return undefined
    return entries
  } catch {
    return undefined
  }
}

const FOLDER = 'folder'

/** Differs once a file has been written, even with the same bytes. */
export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path)
    if (stats.isDirectory()) return FOLDER
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined
  } catch {
    // It is gone, closed to this user, or a link that leads nowhere.
    return undefined
  }
}
