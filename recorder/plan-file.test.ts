import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { encodeValue } from '../events/encode.ts'
import { lackingProgram } from '../testing/command.ts'
import { project } from '../testing/project.ts'
import { scratch } from '../testing/scratch.ts'
import { prepareStudy } from './prepare.ts'

const PLAN = `name: trial
world: none
command: [sh, job.sh]
sources: [job.sh]
arms: [only]
seeds: [0..1, 9007199254740993, 18446744073709551615]
limits:
  - >
    It is
    small.
`

async function frozen(text: string | Uint8Array, name = 'plan.yaml') {
  const folder = scratch({ [name]: text, 'job.sh': 'exit 0' })
  return prepareStudy(join(folder, name))
}

test('case 2: a plan file keeps every digit of its seeds', async () => {
  expect((await frozen(PLAN)).plan.seeds).toEqual({
    heldout: ['0', '1', '9007199254740993', '18446744073709551615'],
  })
})

test.each([
  ['CRLF', PLAN.replaceAll('\n', '\r\n'), 'plan.yaml'],
  ['CR', PLAN.replaceAll('\n', '\r'), 'plan.yml'],
  ['a byte-order mark', `\ufeff${PLAN}`, 'PLAN.YAML'],
  [
    'comments and blank lines',
    `# mine\n---\n\n${PLAN.replace('\narms', '  # why\n\n\narms')}\n\n`,
    'plan.yaml',
  ],
  ['its folder as the source', PLAN.replace('sources: [job.sh]', 'sources: [.]'), 'plan.yaml'],
  [
    'JSON',
    '\ufeff{\r\n\t"name": "trial", "world": "none", "command": ["sh", "job.sh"], "sources": ["./job.sh"],\r\n\t"arms": ["only"], "seeds": [0, 1, 9007199254740993, "18446744073709551615"], "limits": ["It is small.\\n"]\r\n}',
    'plan.json',
  ],
])('a plan saved with %s freezes as the same', async (_how, text, name) => {
  expect(encodeValue(await frozen(text, name))).toBe(encodeValue(await frozen(PLAN)))
})

test.each([
  [Buffer.from(`\ufeff${PLAN}`, 'utf16le'), 'not UTF-8'],
  ['', 'expected a plan'],
  [PLAN.replace('name: ', 'name:\u00a0'), 'name:<no-break space>trial'],
  [`${PLAN}name: again\n`, 'unique at line 11'],
  [`${PLAN}budget:\n\tactions: 3\n`, 'Tabs'],
  [`${PLAN}budgte: 3\n`, 'budgte'],
  [`${PLAN}params: { a: &a [1, *a] }\n`, 'refers to itself'],
  [PLAN.replace('[sh, job.sh]', 'sh job.sh'), 'a list of text'],
  [PLAN.replace('[sh, job.sh]', '[sh, job.sh, --token, abc]'), 'holds a secret'],
  [PLAN.replace('sources: [job.sh]', 'sources: [jbo.sh]'), 'no file at jbo.sh'],
  [PLAN.replace('sources: [job.sh]', 'sources: [../job.sh]'), "outside the plan's folder"],
  [PLAN.replace('0..1', '0..99999999999'), 'at most'],
])('a wrong plan names its cause (%#)', async (text, message) => {
  await expect(frozen(text)).rejects.toMatchObject({
    code: 'bad-plan',
    message: expect.stringContaining(message),
  })
})

/** A client of the protocol in a few lines, as a program in any language would have. */
const CLIENT = `const socket = require('node:net').connect(process.env.ANTELOG_PIPE)
socket.write('{"call":"start","id":1}\\n')
socket.once('data', (line) => {
  const { run, plan } = JSON.parse(line).result
  socket.end(JSON.stringify({ call: 'metric', run, values: { ran: 1 } }) + '\\n', () => {
    if (plan.arm === 'crashes') throw 'out of luck'
    if (plan.arm === 'killed') process.kill(process.pid, process.env.SIGNAL ?? 0)
    if (plan.arm === 'hangs') setInterval(() => require('node:fs').writeFileSync(process.env.NOTE, __dirname), 20)
  })
})`

const planOf = (command: string, arms: string) =>
  `{ name: trial, world: none, command: ${command}, sources: [job.cjs], arms: ${arms}, seeds: [1], timeoutSeconds: 5 }`

test('a command may name a source only by its place in the copy', async () => {
  const lab = project({ 'job.cjs': CLIENT, 'venv.yaml': planOf('[.venv/bin/python]', '[a]') })
  writeFileSync(join(lab.cwd, 'live.yaml'), planOf(`[node, ${join(lab.cwd, 'job.cjs')}]`, '[a]'))
  expect((await lab.call(['run', 'live.yaml'])).stderr).toContain('not as frozen. Write job.cjs')
  expect((await lab.call(['run', 'venv.yaml'])).stderr).toContain('is not among the sources')
})

test('code from outside the sources is named, and an audit that lacks it still verifies', async () => {
  const describing = `socket.write(JSON.stringify({ call: 'describe', files: [__filename, process.env.LIB] }) + '\\n')`
  const job = `require(process.env.LIB)\n${CLIENT.replace('\n', `\n${describing}\n`)}`
  const lab = project({ 'job.cjs': job, 'lib/mine.cjs': '', 'plan.yaml': planOf('[node, job.cjs]', '[a]') })
  const LIB = join(lab.cwd, 'lib/mine.cjs')
  const [limit] = (await lab.call(['run', 'plan.yaml', '--json'], { LIB })).json.limits
  expect(limit).toMatch(/recorded with lib\/mine.cjs e3b0c44298fc\.$/)
  rmSync(LIB)
  expect(await lab.call(['audit'], { LIB })).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('INTACT'),
  })
})

test('a command that is killed from outside fails no run, and resumes', async () => {
  const lab = project({ 'job.cjs': CLIENT, 'plan.yaml': planOf('[node, job.cjs]', '[killed]') })
  const killed = await lab.call(['run', 'plan.yaml'], { SIGNAL: 'SIGKILL' })
  expect([killed.status, killed.stderr]).toEqual([3, expect.stringContaining('start again to resume')])
  expect((await lab.call(['run', 'plan.yaml', '--json'])).json.runs).toMatchObject({
    completed: 1,
    failed: 0,
  })
})

test('a command that crashes, aborts or hangs fails its own run, and leaves nothing behind', async (context) => {
  const reason = lackingProgram('rm')
  context.skip(reason !== undefined, reason)
  const lab = project({
    'job.cjs': CLIENT,
    'plan.yaml': planOf('[node, job.cjs]', '[hangs, works, crashes, killed]'),
  })
  const NOTE = join(lab.cwd, 'note')
  const { json } = await lab.call(['run', 'plan.yaml', '--json', '--workers', '2'], {
    NOTE,
    SIGNAL: 'SIGABRT',
  })
  expect(json.runs).toMatchObject({ completed: 1, failed: 3 })
  expect(json.failures.map(({ error }) => error)).toEqual([
    expect.stringContaining('recorded nothing for 5 s'),
    expect.stringContaining('exited with status 1'),
    expect.stringContaining('SIGABRT'),
  ])
  const folder = lab.read('note')
  await vi.waitFor(() => expect(existsSync(folder)).toBe(false), 30_000)
  rmSync(NOTE)
  expect((await lab.call(['audit'], { NOTE: `${NOTE}.audit` })).status).toBe(0)
  expect(existsSync(NOTE)).toBe(false)
})

test('a command that cannot start fails no run, and the frozen sources are what runs later', async () => {
  const lab = project({
    'job.cjs': `if (!process.env.READY) throw 'no such package'\n${CLIENT}`,
    'plan.yaml': planOf('[node, job.cjs]', '[works]'),
  })
  expect(await lab.call(['run', 'plan.yaml'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No run has failed'),
  })
  writeFileSync(join(lab.cwd, 'job.cjs'), 'throw "edited"')
  expect((await lab.call(['run', 'trial', '--json'], { READY: '1' })).json.runs).toMatchObject({
    completed: 1,
  })
  expect((await lab.call(['replay', '--blind'])).status).toBe(2)
  const stranger = { READY: '1', ANTELOG_KEY_FILE: join(scratch(), 'key.pem') }
  expect(await lab.call(['replay'], stranger)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--allow-code'),
  })
})
