import { readdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Project } from './project.ts'

/** Of one watched folder, nearest first. A data set may hold millions. */
const MOST_ENTRIES = 10_000
/** Tools write in these on their own account. */
const IGNORED_FOLDERS = ['.antelog', '.git', 'node_modules', '__pycache__']
const NO_REAL_FILE = /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/

/** Tells which of some files and folders a command has written, so that its replay does not overwrite them. */
export class WriteWatch {
  private readonly startedMs = Date.now()
  private readonly before: ReadonlyMap<string, string>

  constructor(
    private readonly project: Project,
    paths: readonly string[],
  ) {
    this.before = new Map(paths.map((path) => [resolve(path), this.changeTimesIn(path).join()]))
  }

  /** `foundLater` came to light while the command ran, so only the clock can judge them. */
  written(foundLater: readonly string[]): string[] {
    return [...new Set([...this.before.keys(), ...foundLater])].filter((path) => {
      const times = this.changeTimesIn(path)
      return this.before.has(path)
        ? times.join() !== this.before.get(path)
        : times.some((changedMs) => changedMs > this.startedMs)
    })
  }

  /** Of each file. A folder's own time would miss a file that is written again under its old name. */
  private changeTimesIn(top: string): number[] {
    const [paths, times] = [NO_REAL_FILE.test(top) ? [] : [resolve(top)], [] as number[]]
    for (const [at, path] of paths.entries()) {
      try {
        const stats = statSync(path)
        if (stats.isFile()) times.push(stats.ctimeMs)
        // A folder above the project is not written by what the command does in the project.
        if (!stats.isDirectory() || (at > 0 && path === this.project.root)) continue
        const names = readdirSync(path).filter((name) => !IGNORED_FOLDERS.includes(name))
        paths.push(...names.slice(0, MOST_ENTRIES - paths.length).map((name) => join(path, name)))
      } catch {
        // It is absent, closed to this user, or no path at all.
      }
    }
    return times
  }
}
