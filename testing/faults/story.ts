// One short life of a ledger, which the disk's faults interrupt, and what must hold afterwards.
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { blob, type Run, verify } from '../../index.ts'
import { FileStore } from '../../ledger/stores/files.ts'
import { LedgerWriter } from '../../ledger/writer.ts'
import { OpenLedger } from '../../recorder/ledger.ts'
import { rawEvents } from '../events.ts'
import type { TestDisk } from './disk.ts'

const LEDGER = 'project/runs/.antelog'
const SEGMENT_BYTES = 2500

/** What callers have been told is durable. */
export interface Acknowledged {
  /** The text in each such commit, and the name of each such output. */
  readonly marks: string[]
  readonly checkpoints: string[]
}

function open(root: string): OpenLedger {
  process.env.ANTELOG_KEY_FILE = join(root, 'home/config/key.pem')
  return new OpenLedger(
    LedgerWriter.create(new FileStore(join(root, LEDGER), { segmentBytes: SEGMENT_BYTES })),
  )
}

/**
 * Two writers make a key and a ledger, take turns to append, store blobs and roll segments. A third finds a torn
 * batch and recovers. A writer whose step fails is passed to `onFailure`, and the others go on.
 */
export async function tellStory(
  disk: TestDisk,
  acknowledged: Acknowledged,
  onFailure: (error: unknown, abandon: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const writers = new Map<string, { ledger?: OpenLedger; run?: Run; hasFailed?: boolean }>()
  const step = async (name: string, work: (run: Run, ledger: OpenLedger) => Promise<unknown>) => {
    const writer = writers.getOrInsert(name, {})
    if (writer.hasFailed) return
    try {
      writer.ledger ??= open(disk.root)
      writer.run ??= await writer.ledger.startRun(name)
      await work(writer.run, writer.ledger)
    } catch (error) {
      writer.hasFailed = true
      await onFailure(error, async () => writer.ledger?.close().catch(() => {}))
    }
  }
  const act = (mark: string) => (run: Run) =>
    run.act({ mark, padding: 'x'.repeat(700) }, () => acknowledged.marks.push(mark))
  const store = (mark: string, content: string) => async (run: Run) => {
    run.output(mark, blob(content.repeat(200)))
    await run.flush()
    acknowledged.marks.push(mark)
  }
  const handOut = async (_run: Run, ledger: OpenLedger) =>
    acknowledged.checkpoints.push(await ledger.checkpoint())
  const close = (_run: Run, ledger: OpenLedger) => ledger.close()

  await step('first', act('a'))
  await step('second', store('b', 'weights'))
  await step('first', store('c', 'weights'))
  await step('second', act('d'))
  await step('first', handOut)
  await step('second', store('e', 'frames'))
  await step('first', act('f'))
  await step('first', close)
  await step('second', close)
  disk.unwatched(() => tearLastBatch(join(disk.root, LEDGER, 'log')))
  await step('third', act('g'))
  await step('third', close)
}

/** As a writer leaves it that dies in mid-write, unless a failure has left such a tail already. */
function tearLastBatch(log: string): void {
  const last = join(log, readdirSync(log).sort().at(-1)!)
  if (statSync(last).size === 0 || readFileSync(last, 'utf8').endsWith('"seal"}\n'))
    appendFileSync(last, '{"data":{"values":{"torn":1}},"prev":"00')
}

/** Nothing acknowledged is missing or doubled, `verify` finds no damage, and the next writer goes on. */
export async function judge(root: string, { marks, checkpoints }: Acknowledged): Promise<string> {
  const ledger = join(root, LEDGER)
  const isPromised = marks.length + checkpoints.length > 0
  const before = isPromised || existsSync(ledger) ? await verify({ ledger, checkpoints }) : undefined
  expect(before?.fault ?? before?.contradictions[0]).toBeUndefined()

  const next = open(root)
  await (await next.startRun('next')).act({ mark: 'next' }, () => 1)
  await next.close()
  expect(await verify({ ledger, checkpoints })).toMatchObject({ fault: undefined, status: 'intact' })
  const found = [...rawEvents(ledger)].flatMap(({ data }) => data.action?.mark ?? data.name ?? [])
  expect(found).toEqual(expect.arrayContaining([...marks, 'next']))
  expect(found).toEqual([...new Set(found)])
  return before?.status ?? 'not yet made'
}
