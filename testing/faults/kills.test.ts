import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { openLedger, range, verify } from '../../index.ts'
import { start } from '../command.ts'
import { rawEvents, rawRuns } from '../events.ts'
import { scratch } from '../scratch.ts'
import { IS_FULL, randomIntegers, report } from './scale.ts'

const WRITERS = 8
// Each writer reads the whole log as it starts, so the kills are spread over several ledgers.
const [LEDGERS, KILLS_EACH] = IS_FULL ? [25, 40] : [1, 16]

const participant = join(scratch(), 'participant.mjs')
const env = { NODE_PATH: join(import.meta.dirname, '../../node_modules') }
const launch = (...args: string[]) => start(process.execPath, [participant, ...args], { env })

test('case 7: kill -9 at random moments of eight writers: no loss, no double, no false alarm', async () => {
  await build({
    entryPoints: [join(import.meta.dirname, 'participant.ts')],
    outfile: participant,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['esbuild', 'sharp', '@kurrent/kurrentdb-client'],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  })
  const random = randomIntegers('kills')
  const counts = { kills: 0, 'acknowledged commits': 0, 'torn batches recovered': 0, verifications: 0 }

  for (const _ of range(LEDGERS)) {
    const folder = scratch()
    const ledger = join(folder, '.antelog')
    const acknowledged = new Map<string, number>()
    const reader = launch('reader', ledger)
    const hasVerified = Promise.race([once(reader.child.stdout!, 'data'), reader.exit])
    let begun = 0
    const killWriters = async () => {
      while (begun < KILLS_EACH) {
        const name = `writer-${begun++}`
        const { child, exit } = launch('writer', ledger, name)
        // Most die as they record. The rest die at any moment from their start, perhaps as they open the ledger.
        const isEarly = begun % 8 === 0
        if (!isEarly) await Promise.race([once(child.stdout!, 'data'), exit])
        await pause(random(isEarly ? 1000 : 200))
        child.kill('SIGKILL')
        const { stdout, stderr } = await exit
        expect([child.signalCode, stderr]).toEqual(['SIGKILL', ''])
        acknowledged.set(`run/${name}`, stdout.split('\n').length - 1)
        counts.kills++
      }
    }
    try {
      await Promise.all(range(WRITERS).map(killWriters))
      await hasVerified
    } finally {
      begun = KILLS_EACH
      reader.child.kill('SIGKILL')
    }

    const { stdout, stderr } = await reader.exit
    expect([reader.child.signalCode, stderr]).toEqual(['SIGKILL', ''])
    for (const status of stdout.trimEnd().split('\n')) {
      expect(status).toMatch(/^(intact|interrupted)$/)
      counts.verifications++
    }
    await (await openLedger(ledger)).close()
    expect(await verify({ ledger, workers: 1 })).toMatchObject({ fault: undefined, status: 'intact' })
    const runs = rawRuns(ledger)
    for (const [stream, count] of acknowledged) {
      const steps = (runs.get(stream) ?? []).flatMap(({ type, data }) =>
        type === 'commit' ? [data.action] : [],
      )
      // One more may have been sealed in the moment before the kill.
      expect([range(count), range(count + 1)], stream).toContainEqual(steps)
      counts['acknowledged commits'] += count
    }
    expect([...runs.keys()].filter((stream) => !acknowledged.has(stream))).toEqual([])
    for (const { type } of rawEvents(ledger))
      if (type === 'tail.recovered') counts['torn batches recovered']++
    rmSync(folder, { recursive: true })
  }
  expect(counts['acknowledged commits']).toBeGreaterThan(counts.kills / 2)
  report('Kills of eight writers', counts)
}, 3_600_000)
