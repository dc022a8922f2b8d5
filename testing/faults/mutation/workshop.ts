// A built copy of the project, in which each check has a switch. The checkout is only read.
import { appendFileSync, cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { start } from '../../command.ts'
import { scratch } from '../../scratch.ts'
import { addSwitches, findChecks, SOURCES } from './find.ts'

const ROOT = join(import.meta.dirname, '../../..')
const LEFT_OUT = /^(\.|node_modules$|dist$|bench$)/
const ROUND_MS = 900_000

/** How a test ended, and which checks found a fault while it ran. */
export interface Outcome {
  state?: string
  ms?: number
  readonly found: Set<number>
}

export class Workshop {
  /** Each as `file:line: code`, by id. */
  readonly checks: string[] = []
  readonly files: string[]
  private readonly copy = scratch()

  constructor() {
    for (const name of readdirSync(ROOT).filter((name) => !LEFT_OUT.test(name)))
      cpSync(join(ROOT, name), join(this.copy, name), { recursive: true })
    this.files = readdirSync(this.copy, { recursive: true, encoding: 'utf8' }).sort()
    symlinkSync(join(ROOT, 'node_modules'), join(this.copy, 'node_modules'))
    appendFileSync(join(this.copy, 'testing/setup.ts'), readFileSync(new URL('setup.ts', import.meta.url)))
    for (const file of this.files.filter((file) => SOURCES.test(file))) this.addSwitchesTo(file)
  }

  async build(): Promise<void> {
    const { status, stderr } = await start('npm', ['run', 'build'], { cwd: this.copy }).exit
    if (status !== 0) throw new Error(`the copy cannot be built: ${stderr}`)
  }

  /** Runs the tests of `plan`, each with its one check off. With no plan, all tests run with all checks on. */
  async run(files: readonly string[], plan: Record<string, number> | null): Promise<Map<string, Outcome>> {
    const folder = scratch({ plan: JSON.stringify(plan), log: '' })
    const env = {
      CHECK_PLAN: join(folder, 'plan'),
      CHECK_LOG: join(folder, 'log'),
      FAULT_COUNTS: undefined,
      FUZZ_RUNS: undefined,
    }
    const args = [
      'node_modules/vitest/vitest.mjs',
      'run',
      '--no-cache',
      '--no-isolate',
      '--reporter=dot',
      ...files,
    ]
    const { child, exit } = start(process.execPath, args, { cwd: this.copy, env })
    const watchdog = setTimeout(() => child.kill(), ROUND_MS)
    const { status, stderr } = await exit.finally(() => clearTimeout(watchdog))
    if (!plan && status !== 0) throw new Error(`tests fail with every check on:\n${stderr}`)
    const outcomes = new Map<string, Outcome>()
    for (const line of readFileSync(env.CHECK_LOG, 'utf8').split('\n').slice(0, -1)) {
      const { test, found, ...ending } = JSON.parse(line)
      const outcome = Object.assign(outcomes.get(test) ?? { found: new Set() }, ending)
      if (found !== undefined) outcome.found.add(found)
      outcomes.set(test, outcome)
    }
    return outcomes
  }

  private addSwitchesTo(file: string): void {
    const source = readFileSync(join(this.copy, file), 'utf8')
    const checks = findChecks(source)
    if (checks.length === 0) return
    const from = `${'../'.repeat(file.split('/').length - 1)}testing/faults/mutation/switch.ts`
    writeFileSync(join(this.copy, file), addSwitches(source, checks, this.checks.length, from))
    for (const { start, end } of checks) {
      const code = source.slice(start, end).replace(/\s+/g, ' ')
      this.checks.push(`${file}:${source.slice(0, start).split('\n').length}: ${code}`)
    }
  }
}
