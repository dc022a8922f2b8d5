// Antelog and its peers, side by side in one run. `npm run bench -- --help` lists the parts.
import { join } from 'node:path'
import { Argument } from 'commander'
import { compare, type Entrant } from './compare.ts'
import { commandWithSizes, printHeading, type Sizes } from './harness.ts'
import { newFolder, remove, type Sample, timeCommand, timeNode, timeTask } from './measure.ts'
import type { Order } from './task.ts'
import { EVENTS_PER_SHORT_RUN, type Task, type Workload } from './workloads.ts'

type Name = Order['name']
type Counts = Partial<Record<Name, number>>

const MILLION = 1_000_000
const STUDIES = [
  'nursery',
  'nursery-challenge',
  'nursery-pixels',
  'habitat',
  'maze',
  'maze-curriculum',
  'steering',
  'steering-photo',
  'threshold',
]

const PARTS: Record<string, () => void> = {
  record() {
    race('Record, durably: five floats an event', 'events', 'record', {
      Antelog: MILLION,
      'SQLite chain': MILLION,
      hypercore: 200_000,
      Emmett: 50_000,
    })
  },

  shapes() {
    for (const [workload, count] of [
      ['tiny', MILLION],
      ['non-ascii', MILLION],
      ['large', 30_000],
    ] as const) {
      race(
        `Record: ${workload} events`,
        'events',
        'record',
        { Antelog: count, 'SQLite chain': count },
        workload,
      )
    }
  },

  acts() {
    race('One awaited act at a time', 'acts', 'act', {
      Antelog: 30_000,
      'bare loop': 30_000,
      SQLite: 10_000,
      hypercore: 5000,
      Emmett: 300,
    })
    race('64 concurrent acts', 'acts', 'actTogether', { Antelog: 200_000, SQLite: 10_000 })
  },

  verify() {
    const [many, few] = [scaled(5 * MILLION), scaled(100_000)]
    const ledger = stored('Antelog', 'record', many)
    const database = stored('SQLite chain', 'record', many)
    compare('Verify: one long run', 'events', rounds, [
      command('Antelog', many, ledger, 'verify'),
      reading('SQLite chain', 'verify', many, database),
      reading('hypercore', 'verify', scaled(10_000)),
    ])
    compare('Rebuild all projections', 'events', rounds, [
      rebuild('Antelog', many, ledger, 'cache/projections'),
      rebuild('hashing too', many, ledger, 'cache'),
      reading('SQLite', 'fold', many, database),
      reading('Emmett', 'fold', few),
    ])
    for (const folder of [ledger, database]) remove(folder)
  },

  'verify-shapes'() {
    for (const [title, task, count, events] of [
      ['100,000 short runs', 'shortRuns', 100_000, EVENTS_PER_SHORT_RUN + 2],
      ['a seal after each action', 'act', 100_000, 2],
    ] as const) {
      const [ledger, database] = [newFolder(), newFolder()]
      const writing = (name: Name, folder: string): Entrant => ({
        name,
        count: scaled(count),
        sample: () => timeTask({ name, task, count: scaled(count), folder }),
      })
      compare(`Record: ${title}`, task === 'act' ? 'acts' : 'runs', 1, [
        writing('Antelog', ledger),
        writing('SQLite chain', database),
      ])
      const total = scaled(count) * events
      compare(`Verify: ${title}`, 'events', rounds, [
        command('Antelog', total, ledger, 'verify'),
        reading('SQLite chain', 'verify', total, database),
      ])
      if (task === 'shortRuns')
        queries(`Queries on ${title}`, ledger, [
          ['show', 'trial-7'],
          ['receipt', 'run/trial-7@3'],
        ])
    }
  },

  replay() {
    let ledger = ''
    const record = (): Sample => {
      ledger = newFolder()
      return timeCommand(ledger, 'run', 'forage', '--workers', '2')
    }
    record()
    const replay = (name: string, workers: string): Entrant => ({
      name,
      count: 1,
      sample: () => timeCommand(ledger, 'replay', '--exact', '--workers', workers),
    })
    compare('Exact replay of forage', undefined, rounds, [
      replay('two workers', '2'),
      replay('one worker', '1'),
      { name: 'its recording', count: 1, sample: record },
    ])
  },

  studies() {
    for (const study of STUDIES) {
      let ledger = ''
      const record = (): Sample => {
        ledger = newFolder()
        return timeCommand(ledger, 'run', study)
      }
      compare(`The study ${study}`, undefined, study === 'threshold' ? 1 : rounds, [
        { name: 'recording', count: 1, sample: record },
        { name: 'exact replay', count: 1, sample: () => timeCommand(ledger, 'replay', '--exact') },
      ])
    }
  },

  receipts() {
    console.log(
      `\n${timeNode(['--import', 'tsx', 'bench/receipts.ts', `${scaled(10 * MILLION)}`]).output.trimEnd()}`,
    )
  },

  scale() {
    for (const count of [MILLION, 10 * MILLION].map(scaled)) {
      const folder = newFolder()
      const size = `${count.toLocaleString('en-US')} events`
      compare(`Record ${size} in a loop that never awaits`, 'events', 1, [
        {
          name: 'Antelog',
          count,
          sample: () => timeTask({ name: 'Antelog', task: 'record', count, folder }),
        },
      ])
      compare(`Verify ${size}`, 'events', 1, [command('Antelog', count, folder, 'verify')])
      timeTask({ name: 'Antelog', task: 'evolve', count: 100, folder })
      queries(`Queries on ${size}`, folder, [
        ['ls'],
        ['show', 'bench'],
        ['lineage', 'run/search@199'],
        ['receipt', `run/bench@${count >> 1}`],
      ])
      remove(folder)
    }
  },
}

const program = commandWithSizes('npm run bench --', 3)
  .addArgument(new Argument('[parts...]', 'by default, all').choices(Object.keys(PARTS)))
  .parse()
const { rounds, scale } = program.opts<Sizes>()

function scaled(count: number): number {
  return Math.ceil(count * scale)
}

function race(title: string, unit: string, task: Task, counts: Counts, workload: Workload = 'main'): void {
  const entrants = (Object.entries(counts) as [Name, number][]).map(([name, full]) => {
    const count = scaled(full)
    return { name, count, sample: () => timeTask({ name, task, workload, count }) }
  })
  compare(title, unit, rounds, entrants)
}

function stored(name: Name, task: Task, count: number): string {
  const folder = newFolder()
  timeTask({ name, task, count, folder })
  return folder
}

function reading(name: Name, task: Task, count: number, folder = stored(name, 'record', count)): Entrant {
  return { name, count, sample: () => timeTask({ name, task, count, folder }) }
}

/** The command's time includes starting Node. The peers' times do not. */
function command(name: string, count: number, ledger: string, ...args: string[]): Entrant {
  return { name, count, sample: () => timeCommand(ledger, ...args) }
}

function rebuild(name: string, count: number, folder: string, removed: string): Entrant {
  const sample = (): Sample => {
    remove(join(folder, removed))
    return timeTask({ name: 'Antelog', task: 'fold', count, folder })
  }
  return { name, count, sample }
}

function queries(title: string, folder: string, calls: readonly string[][]): void {
  const entrants = [
    ...calls.map((args) => command(args[0]!, 1, folder, ...args)),
    {
      name: 'open to append',
      count: 1,
      sample: () => timeTask({ name: 'Antelog', task: 'open', count: 1, folder }, { whole: true }),
    },
  ]
  for (const { sample } of entrants) sample()
  compare(`${title}, with a warm cache`, undefined, 2 * rounds, [
    { name: 'node -e 0', count: 1, sample: () => timeNode(['-e', '0']) },
    ...entrants,
  ])
}

printHeading(rounds)
for (const part of program.args.length > 0 ? program.args : Object.keys(PARTS)) PARTS[part]!()
