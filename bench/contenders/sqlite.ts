import { hash } from 'node:crypto'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { addTo, batchesOf, type Contender, EVENTS_PER_SHORT_RUN, type Job } from '../workloads.ts'

type Row = [stream: string, rev: number, type: string, data: string, hash: string]

interface Log {
  readonly database: Database.Database
  add(stream: string, rev: number, type: string, data: unknown): void
  /** One transaction, and so one sync. */
  durably(work: () => void): void
}

const linkOf = (prev: string, stream: string, rev: number, type: string, data: string): string =>
  hash('sha256', `${prev}${stream}${rev}${type}${data}`, 'hex')

function withLog({ folder }: Job, chained: boolean, work: (log: Log) => void): void {
  const database = new Database(join(folder, 'events.db'))
  database.pragma('journal_mode = WAL')
  database.pragma('synchronous = FULL')
  database.exec(
    'CREATE TABLE IF NOT EXISTS events (stream TEXT, rev INTEGER, type TEXT, data TEXT, hash TEXT, UNIQUE (stream, rev))',
  )
  const insert = database.prepare('INSERT INTO events VALUES (?, ?, ?, ?, ?)')
  let prev = ''
  work({
    database,
    add(stream, rev, type, data) {
      const text = JSON.stringify(data)
      if (chained) prev = linkOf(prev, stream, rev, type, text)
      insert.run(stream, rev, type, text, prev)
    },
    durably: database.transaction((inside: () => void) => inside()),
  })
  database.close()
}

/** With `chained`, each row also holds a SHA-256 of itself and the row before. */
export function sqlite(chained: boolean): Contender {
  // As in Antelog, a receipt shares its sync with the next commit. The driver is synchronous, so loops cannot overlap.
  const act = (job: Job): void =>
    withLog(job, chained, ({ add, durably }) => {
      for (let step = 0; step < job.count; step++) {
        durably(() => {
          if (step > 0) add('bench', 2 * step - 1, 'receipt', { consequence: step - 1 })
          add('bench', 2 * step, 'commit', { action: job.valuesOf(step) })
        })
      }
    })

  return {
    act,
    actTogether: act,

    record: (job) =>
      withLog(job, chained, ({ add, durably }) => {
        for (const steps of batchesOf(job.count)) {
          durably(() => {
            for (const step of steps) add('bench', step, 'metric', { step, values: job.valuesOf(step) })
          })
        }
      }),

    shortRuns: (job) =>
      withLog(job, chained, ({ add, durably }) => {
        for (let index = 0; index < job.count; index++) {
          const stream = `trial-${index}`
          durably(() => {
            add(stream, 0, 'run.started', {})
            for (let step = 0; step < EVENTS_PER_SHORT_RUN; step++)
              add(stream, step + 1, 'metric', { step, values: job.valuesOf(step) })
            add(stream, EVENTS_PER_SHORT_RUN + 1, 'run.finished', { status: 'completed' })
          })
        }
      }),

    verify: (job) =>
      withLog(job, chained, ({ database }) => {
        let prev = ''
        for (const row of database
          .prepare('SELECT * FROM events ORDER BY rowid')
          .raw()
          .iterate() as Iterable<Row>) {
          prev = linkOf(prev, row[0], row[1], row[2], row[3])
          if (prev !== row[4]) throw new Error('the chain is broken')
        }
      }),

    fold: (job) =>
      withLog(job, chained, ({ database }) => {
        const totals = new Map()
        for (const data of database.prepare('SELECT data FROM events ORDER BY rowid').pluck().iterate()) {
          addTo(totals, JSON.parse(data as string).values)
        }
      }),
  }
}
