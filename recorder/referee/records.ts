// What a referee must remember across restarts. It lies beside its key, and never in the ledger.
import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { AntelogError } from '../../events/errors.ts'
import { type Hash, sha256 } from '../../events/hash.ts'
import type { SecretSeeds } from '../../ledger/attestation.ts'
import { Durable } from '../../ledger/stores/durable.ts'
import { isPresent } from '../../ledger/stores/file-calls.ts'
import { FileLock } from '../../ledger/stores/lock.ts'
import type { Study } from '../../projections/study.ts'
import type { Step } from './protocol.ts'

export interface Secret {
  readonly salt: string
  readonly seeds: SecretSeeds
}

/** A step that was taken, with the hash of its reply. */
export interface Taken {
  readonly step: Step
  readonly reply: Hash
}

export class RefereeRecords {
  readonly folder: string
  readonly secret: Secret
  private readonly durable = new Durable()
  private readonly lock: FileLock
  /** The whole bytes of each run's file that has been read. */
  private readonly ends = new Map<string, number>()

  /** Draws the secret seeds, unless it has done so for this freeze in this ledger. */
  constructor(home: string, origin: string, study: Study) {
    this.folder = join(home, study.hash, origin.slice('antelog/'.length))
    this.durable.makeFolder(this.folder, 0o700)
    const path = join(this.folder, 'secret.json')
    if (!isPresent(path)) this.durable.createOnce(path, JSON.stringify(drawSecret(study)), 0o600)
    this.durable.syncPath(path)
    this.secret = JSON.parse(readFileSync(path, 'utf8'))
    this.lock = new FileLock(path, 'r+')
    if (this.lock.acquire(0)) return
    this.lock.close()
    throw new AntelogError('busy', `another referee is serving ${study.id} from ${this.folder}. End it first`)
  }

  /** How many other ledgers have brought this same plan and code to this referee. */
  otherLedgers(): number {
    return readdirSync(dirname(this.folder)).length - 1
  }

  /** A last line with no end was never replied to, and the next step takes its place. */
  read(stream: string): Taken[] {
    const path = this.pathOf(stream)
    const bytes = isPresent(path) ? readFileSync(path) : Buffer.alloc(0)
    // Whoever wrote the last step may have died before syncing it, and its reply may now be given.
    if (bytes.length > 0) this.durable.syncFile(path, true)
    const taken: Taken[] = []
    let start = 0
    for (let end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', start)) {
      taken.push(JSON.parse(bytes.toString('utf8', start, end)))
      start = end + 1
    }
    this.ends.set(stream, start)
    return taken
  }

  /** Durable on return. The run must have been read. */
  append(stream: string, taken: Taken): void {
    const [path, end] = [this.pathOf(stream), this.ends.get(stream)!]
    const line = Buffer.from(`${JSON.stringify(taken)}\n`)
    const file = end === 0 ? this.durable.open(path) : this.durable.disk.openSync(path, 'r+')
    try {
      this.durable.write(file, line, end)
    } finally {
      this.durable.disk.closeSync(file)
    }
    this.ends.set(stream, end + line.length)
  }

  close(): void {
    this.lock.close()
  }

  private pathOf(stream: string): string {
    return join(this.folder, `${sha256(stream)}.jsonl`)
  }
}

function drawSecret({ plan }: Study): Secret {
  const listed = Object.values(plan.seeds).flat()
  return {
    salt: randomBytes(32).toString('base64'),
    seeds: Object.fromEntries(listed.map((seed) => [seed, `${randomBytes(8).readBigUInt64BE()}`])),
  }
}
