import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { AntelogError } from '../../events/errors.ts'
import type { Span } from '../../ledger/chain.ts'
import { openStore } from '../../ledger/stores/open.ts'
import type { Divergence } from '../divergence.ts'

/** A run that a replayed command is expected to start. */
export interface ExpectedRun {
  readonly stream: string
  /** What its code may call it. */
  readonly names: readonly string[]
  /** As canonical text. */
  readonly labels: string
  readonly spans: readonly Span[]
}

export interface Terms {
  /** A store's location, which may hold a password. */
  readonly ledger: string
  /** The stream of the command's own run, while it is recorded. */
  readonly command?: string
  readonly replay?: {
    readonly origin: string
    readonly runs: readonly ExpectedRun[]
    /** False where the recorded command was killed, or its end is not known. */
    readonly isWhole: boolean
  }
}

/** How one run compared with its record. */
export interface Comparison {
  readonly events: number
  readonly actions: number
  readonly playedBack: number
  readonly isCutShort: boolean
  readonly divergence?: Divergence | undefined
}

const VARIABLE = 'ANTELOG_SESSION'

/**
 * What `antelog exec` or its replay shares with the library in the command's processes: files in a private
 * folder. Unlike the pipe, they can be written as a process exits.
 */
export class Session {
  private constructor(
    private readonly folder: string,
    readonly terms: Terms,
  ) {}

  static create(folder: string, terms: Terms): Session {
    writeFileSync(join(folder, 'terms.json'), JSON.stringify(terms))
    return new Session(folder, terms)
  }

  static current(): Session | undefined {
    const folder = process.env[VARIABLE]
    if (!folder) return undefined
    if (!existsSync(folder))
      throw new AntelogError('closed', 'the "antelog exec" that started this process has ended')
    return new Session(folder, JSON.parse(readFileSync(join(folder, 'terms.json'), 'utf8')))
  }

  get variables(): NodeJS.ProcessEnv {
    return { [VARIABLE]: this.folder, ANTELOG_LEDGER: this.terms.ledger }
  }

  /** Takes the expected run number `index`, unless some process has taken it. */
  claim(index: number): boolean {
    if (existsSync(this.pathOf(index))) return false
    try {
      writeFileSync(this.pathOf(index), '', { flag: 'wx' })
      return true
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
      throw error
    }
  }

  /** An index past the expected runs stands for a run that was never recorded. */
  report(index: number, comparison: Comparison): void {
    writeFileSync(this.pathOf(index), JSON.stringify(comparison))
  }

  reports(): Map<number, Comparison> {
    const indexes = readdirSync(this.folder)
      .filter((name) => /^\d+$/.test(name))
      .map(Number)
    const texts = indexes.map((index) => [index, readFileSync(this.pathOf(index), 'utf8')] as const)
    return new Map(texts.flatMap(([index, text]) => (text ? [[index, JSON.parse(text)]] : [])))
  }

  private pathOf(index: number): string {
    return join(this.folder, `${index}`)
  }
}

/** A command and its runs lie in one ledger, so a script that names another is told so. */
export function checkSameLedger(wanted: string | URL | undefined, location: string): void {
  if (wanted === undefined) return
  // Both are opened now, since links in a path are resolved only once the ledger exists.
  const [store, held] = [openStore(wanted), openStore(location)]
  store.close()
  held.close()
  if (store.location === held.location) return
  const message = `the script names the ledger ${store.name}, but its recorder holds ${held.name}. Give "antelog exec" the same one with --ledger`
  throw new AntelogError('conflict', message)
}
