// Antelog beside Emmett on one PostgreSQL: a new server of its own, or the one at POSTGRES_URL, which keeps the data.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { POSTGRES_PROGRAMS, startPostgres } from '../../testing/stores/postgres.ts'
import { compare, type Entrant } from '../compare.ts'
import { buildTask, commandWithSizes, printHeading, type Sizes, scratchIn } from '../harness.ts'
import type { Order } from './task.ts'

const { rounds, scale } = commandWithSizes('npm run bench:stores --', 5).parse().opts<Sizes>()

const SCRATCH = scratchIn(import.meta.dirname)
const TASK = buildTask(import.meta.dirname, SCRATCH)

const { POSTGRES_URL } = process.env
if (!POSTGRES_URL && !POSTGRES_PROGRAMS) throw new Error('Install PostgreSQL, or set POSTGRES_URL')
const server = POSTGRES_URL ? undefined : await startPostgres()
const url = POSTGRES_URL ?? server!.url
const newName = (): string => `bench-${randomBytes(6).toString('hex')}`

/** Unless it is given a `place` and a `home`, each sample has a new ledger and an empty cache. */
function entrant(order: Omit<Order, 'url' | 'place'> & Partial<Order>, home?: string): Entrant {
  return {
    name: order.name,
    count: order.count,
    sample() {
      const cache = join(SCRATCH, home ?? newName())
      const env = {
        ...process.env,
        ANTELOG_KEY_FILE: join(SCRATCH, 'key.pem'),
        XDG_CACHE_HOME: cache,
        HOME: cache,
      }
      const args = [TASK, JSON.stringify({ url, place: newName(), ...order })]
      return JSON.parse(execFileSync(process.execPath, args, { env, encoding: 'utf8' }))
    },
  }
}

const NAMES = ['Antelog', 'Emmett'] as const
printHeading(rounds)
try {
  // This also makes both stores' tables, before anything is timed.
  const stored = { count: Math.ceil(300_000 * scale), batch: 1000, place: newName() }
  for (const name of NAMES) entrant({ name, task: 'write', ...stored }, 'writer').sample()

  const fold = (name: Order['name'], home?: string): Entrant =>
    entrant({ name, task: 'fold', ...stored }, home)
  compare(
    'Read and fold, with no cache: Antelog checks every hash first',
    'events',
    rounds,
    NAMES.map((name) => fold(name)),
  )
  compare(
    'Read and fold, where this machine has checked the hashes before',
    'events',
    rounds,
    NAMES.map((name) => fold(name, 'writer')),
  )

  for (const [batch, full] of [
    [1000, 100_000],
    [100, 50_000],
    [1, 2000],
  ] as const) {
    const count = Math.ceil(full * scale)
    compare(
      `Write, durably, in batches of ${batch}`,
      'events',
      rounds,
      NAMES.map((name) => entrant({ name, task: 'write', count, batch })),
    )
  }
} finally {
  await server?.stop()
}
