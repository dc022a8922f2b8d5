// Past each stated limit the built program refuses, under a cap on memory.
import { once } from 'node:events'
import { globSync, readFileSync, truncateSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { ZipFile } from 'yazl'
import { blob, range } from '../../index.ts'
import { COMMAND, LIBRARY, start } from '../command.ts'
import { FIRST_SEGMENT } from '../events.ts'
import { type Forged, forge, unsealed } from '../forge.ts'
import { recorded } from '../reading.ts'
import { scratch } from '../scratch.ts'
import { recordTrial } from '../studies.ts'
import { IS_FULL, report } from './scale.ts'

const [MEBIBYTE, GIBIBYTE] = [2 ** 20, 2 ** 30]
const HEAP_MEBIBYTES = 384
/** Buffers lie outside the heap, so the whole process is measured too. */
const RESIDENT_MEBIBYTES = 512

function capped(args: string[]) {
  const folder = scratch({
    'measure.cjs': `process.on('exit', () => require('fs').writeFileSync(__dirname + '/usage', JSON.stringify(process.resourceUsage())))`,
  })
  const flags = [`--max-old-space-size=${HEAP_MEBIBYTES}`, '--require', join(folder, 'measure.cjs')]
  // Linux hands the peak of a process on to its child, and a shell in between is small.
  const { child, exit } = start('sh', ['-c', '"$@"; exit $?', 'sh', process.execPath, ...flags, ...args], {
    cwd: folder,
  })
  const expectRefusal = async (what: string, cause: RegExp) => {
    const { status, stdout, stderr } = await exit
    expect([status === 1 || status === 2, stdout + stderr]).toEqual([true, expect.stringMatching(cause)])
    expect(stderr).not.toMatch(/^\s+at /m)
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(join(folder, 'usage'), 'utf8'))
    expect(maxRSS / 1024).toBeLessThan(RESIDENT_MEBIBYTES)
    const used = {
      'CPU ms': Math.round((userCPUTime + systemCPUTime) / 1000),
      MiB: Math.round(maxRSS / 1024),
    }
    report(`Refusing ${what}`, used)
  }
  return { child, expectRefusal }
}

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth)
const checking = (path: string) => [COMMAND, 'verify', path]

function recording(value: string): string[] {
  const source = `import { openLedger } from '${LIBRARY}'
    const run = await (await openLedger('ledger')).startRun('large')
    try { run.output('value', ${value}) } catch ({ message }) { console.log(message); process.exitCode = 2 }`
  return ['--input-type=module', '-e', source]
}

function sealed(value: string): string[] {
  const spell = (line: string) => line.replace('"VALUE"', value)
  const output = { stream: 'run/x', type: 'output', data: { name: 'x', value: 'VALUE' }, spell }
  return checking(forge([{ stream: 'run/x', type: 'run.started', data: {} }, output]))
}

/** The file grows by a hole, which takes no room on the disk. */
async function grown(pathIn: (ledger: string) => string, bytes: number): Promise<string[]> {
  const ledger = await recorded((run) => run.output('model', blob('weights')))
  truncateSync(join(ledger, pathIn(ledger)), bytes)
  return checking(ledger)
}

function freezing(fields: string): string[] {
  const plan = `name: trial\nworld: toy\ncommand: [python]\nsources: []\n${fields}\n`
  return [COMMAND, 'freeze', join(scratch({ 'plan.yaml': plan }), 'plan.yaml')]
}

async function frozen(change: (plan: any) => void): Promise<string[]> {
  const { ledger } = await recordTrial('')
  const [freeze]: Forged[] = unsealed(ledger)
  change(freeze.data.plan)
  return checking(forge([freeze], { blobsFrom: ledger }))
}

/** The zip's directory says that its log unpacks to `declaredBytes`. */
async function bomb(bytes: number, declaredBytes: number): Promise<string[]> {
  const zip = new ZipFile()
  zip.addBuffer(Buffer.alloc(bytes), FIRST_SEGMENT, { compressionLevel: 1 })
  zip.addBuffer(readFileSync(join(forge([]), 'checkpoint')), 'checkpoint')
  zip.end()
  const packed = await buffer(zip.outputStream)
  packed.writeUInt32LE(declaredBytes, packed.lastIndexOf(FIRST_SEGMENT) - 22)
  return checking(join(scratch({ 'sent.zip': packed }), 'sent.zip'))
}

const blobIn = (ledger: string) => globSync('blobs/*/*', { cwd: ledger })[0]
const names = (count: number) => range(count).map((at) => `n${at}`)
const aliases = range(12).map((at) => `  n${at + 1}: &n${at + 1} [${Array(9).fill(`*n${at}`)}]`)

test.each<[string, RegExp, () => string[] | Promise<string[]>]>([
  ['an event of 33 MiB', /larger than the 32 MiB/, () => recording(`'x'.repeat(33 * 2 ** 20)`)],
  [
    'an event of a thousand million values',
    /larger than the 32 MiB/,
    () => recording('Array(1e5).fill(Array(1e4).fill(0.5))'),
  ],
  [
    'an event of a million levels',
    /nested more than 64/,
    () => recording('Array(1e6).fill().reduce((inner) => [inner], 0)'),
  ],
  ['a sealed line of 33 MiB', /longer than 32 MiB/, () => sealed(`"${'x'.repeat(33 * MEBIBYTE)}"`)],
  ['a sealed line of a million levels', /nested too deep/, () => sealed(nested(1e6))],
  [
    'a sealed integer of a million digits',
    /"\$int" is malformed/,
    () => sealed(`{"$int":"${'7'.repeat(1e6)}"}`),
  ],
  [
    'a log that ends in 4 GiB with no seal',
    /position \d+: the line is cut short/,
    () => grown(() => FIRST_SEGMENT, 4 * GIBIBYTE),
  ],
  ['a checkpoint of 1 GiB', /is not a signed note/, () => grown(() => 'checkpoint', GIBIBYTE)],
  ['a blob of 1.5 GiB', /larger than 1024 MiB/, () => grown(blobIn, 1.5 * GIBIBYTE)],
  ['a plan file of 9 MiB', /may hold 8 MiB/, () => freezing(`title: ${'x'.repeat(9 * MEBIBYTE)}`)],
  ['a plan file of four million levels', /nested more than 64/, () => freezing(`params: ${nested(4e6)}`)],
  [
    'a plan file of four million values',
    /at most 500000 values/,
    () => freezing(`seeds: [${'1,'.repeat(4e6)}]`),
  ],
  [
    'a plan file of aliases that multiply',
    /plan.yaml: .*alias/,
    () => freezing(`params:\n  n0: &n0 x\n${aliases.join('\n')}`),
  ],
  [
    'a plan file of two thousand million seeds',
    /at most 200000 seeds/,
    () => freezing(`arms: [a]\nseeds: [${range(1e4).map((at) => `${at * 2e5}..${at * 2e5 + 199_999}`)}]`),
  ],
  [
    'a sealed plan of a thousand million runs',
    /more than the limit of 200000/,
    () =>
      frozen((plan) => {
        plan.seeds.heldout = range(1000).map(String)
        for (const part of [plan, plan.phases[0]])
          Object.assign(part, { arms: names(1000), conditions: names(1000) })
      }),
  ],
  ['a bundle that declares 3 GiB', /over 100 times its size/, () => bomb(MEBIBYTE, 3 * GIBIBYTE)],
  [
    'a bundle that unpacks to more than it declares',
    /larger than the zip declares/,
    () => bomb(IS_FULL ? 600 * MEBIBYTE : 16 * MEBIBYTE, MEBIBYTE),
  ],
])('%s is refused', async (what, cause, arrange) => {
  await capped(await arrange()).expectRefusal(what, cause)
})

test.each<[string, RegExp, () => Iterable<string>]>([
  [
    'a million levels',
    /nested more than 64/,
    () => [`{"call":"start","name":"x","labels":{"a":${nested(1e6)}}}\n`],
  ],
  ['1 GiB with no end', /longer than 256 MiB/, () => Array(1024).fill('x'.repeat(MEBIBYTE))],
])('a line of the pipe of %s is refused', async (what, cause, chunksOf) => {
  const { child, expectRefusal } = capped([COMMAND, 'pipe'])
  const socket = connect(JSON.parse((await once(child.stdout!, 'data'))[0]).pipe).on('error', () => {})
  const closed = new Promise((resolve) => socket.resume().on('close', resolve))
  for (const chunk of chunksOf()) if (await new Promise((resolve) => socket.write(chunk, resolve))) break
  await closed
  child.stdin!.end()
  await expectRefusal(`a line of the pipe of ${what}`, cause)
})
