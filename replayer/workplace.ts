import { existsSync, mkdirSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import { type Project, pathInArgument } from '../recorder/exec/project.ts'
import type { CommandRecord } from './command-record.ts'
import { copyProject } from './project-copy.ts'

/** Where a command is replayed: a copy of its project, or the project itself. */
export class Workplace {
  private constructor(
    private readonly project: Project,
    private readonly place: Project,
    private readonly outputs: readonly string[],
  ) {}

  /** With no `copy`, it is the project. Either way, it refuses where a file known to be written would be lost. */
  static prepare(
    project: Project,
    record: CommandRecord,
    copy?: { parent: string; ledger: string },
  ): Workplace {
    const pathsOf = (names: readonly string[] = []): string[] => names.map((name) => project.pathOf(name))
    const outputs = pathsOf(record.command?.outputs)
    const exposed = copy
      ? [...outputs, ...pathsOf(record.written)].filter((path) => !project.holds(path))
      : outputs
    const atRisk = exposed.find((path) => existsSync(path))
    if (atRisk !== undefined) {
      const message = `the replay would overwrite ${atRisk}, an output of the command${copy ? ' outside its project' : ''}. Move it away first`
      throw new AntelogError('refused', message)
    }
    const absent = new Set(pathsOf(record.created))
    const place = copy
      ? copyProject(project, copy.parent, { emptied: [...outputs, copy.ledger], absent })
      : project
    return new Workplace(project, place, outputs)
  }

  /** The working folder and the arguments, for a command that ran in the project's `folder`. */
  adapt(folder: string, args: readonly string[]): { cwd: string; args: string[] } {
    const from = this.project.pathOf(folder)
    if (!this.project.holds(from))
      throw new AntelogError('bad-input', `the recorded folder ${folder} lies outside the project`)
    mkdirSync(this.move(from), { recursive: true })
    return { cwd: this.move(from), args: args.map((arg) => this.moveArgument(arg, from)) }
  }

  hashOutputs(): Record<string, Hash> {
    const { project, place } = this
    const hashesOf = (path: string): Record<string, Hash> =>
      (project.holds(path) ? place : project).hashes([this.move(path)])
    return Object.assign({}, ...this.outputs.map(hashesOf))
  }

  private move(path: string): string {
    return this.project.holds(path) ? this.place.pathOf(this.project.nameOf(path)) : path
  }

  /** An absolute path into the project goes to its copy. A relative one out of the project still leads there. */
  private moveArgument(arg: string, from: string): string {
    const path = pathInArgument(arg)
    const target = resolve(from, path)
    const mustMove = this.project.holds(target) ? isAbsolute(path) : path.startsWith('../')
    return mustMove ? arg.slice(0, -path.length) + this.move(target) + (path.endsWith('/') ? '/' : '') : arg
  }
}
