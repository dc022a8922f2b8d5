import { execFileSync, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import {
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { COMMAND, LIBRARY, lackingGit, lackingProgram, start } from '../../testing/command.ts'
import { project } from '../../testing/project.ts'
import { scratch } from '../../testing/scratch.ts'

const sha256 = (text) => createHash('sha256').update(text).digest('hex')
/** The shell's own `true`, since only Node and a shell are sure to be there. */
const NOTHING = ['sh', '-c', ':']
const RAN_AGAIN = /^NOTHING TO REPLAY.*\n +it exited with status \d again/

test('input, output and the exit status pass through, and the files and the commit are recorded', async (context) => {
  const reason = lackingGit()
  context.skip(reason !== undefined, reason)
  const script = 'read line; printf $line; echo warned >&2; printf A > out.txt; exit 7'
  const lab = project({ 'job.sh': script, 'data/a': 'A' })
  const git = (...args) => execFileSync('git', args, { cwd: lab.cwd }).toString().trim()
  git('init', '-q')
  git('add', '.')
  git('-c', 'user.name=test', '-c', 'user.email=test@example.org', 'commit', '-qm', 'first')
  await lab.call(['exec', '--', ...NOTHING])
  const args = ['exec', '--input', 'data', '--output', 'out.txt', '--', 'sh', 'job.sh', '--json']
  const { child, exit } = start(process.execPath, [COMMAND, ...args], lab)
  child.stdin!.end('typed')
  expect(await exit).toMatchObject({ status: 7, stdout: 'typed', stderr: 'warned\n' })
  const [started, , ended, finished] = lab.events('run/job.sh').map(({ data }) => data)
  expect(started.command).toMatchObject({
    files: { 'job.sh': sha256(script), 'data/a': sha256('A') },
    git: { commit: git('rev-parse', 'HEAD'), dirty: false },
    versions: { node: process.versions.node },
  })
  expect([ended, finished.status]).toEqual([{ exit: 7, outputs: { 'out.txt': sha256('A') } }, 'failed'])
  await lab.call(['exec', '--', ...NOTHING])
  expect(lab.events('run/sh.2')[0]!.data.command.git.dirty).toBe(true)
  expect((await lab.call(['verify'])).status).toBe(0)
})

test.each([
  ['the recorder', 1],
  ['the whole group', -1],
])('a signal to %s reaches the command once, and its death by one is ours too', async (_whom, sign) => {
  const script = `let count = 0
    process.on('SIGINT', () => count++ || setTimeout(() => { console.log(count); process.kill(process.pid, 'SIGTERM') }, 700))
    setInterval(() => {}, 1000); console.log('ready')`
  const lab = project({ 'wait.cjs': script })
  const child = spawn(process.execPath, [COMMAND, 'exec', '--', 'node', 'wait.cjs'], {
    cwd: lab.cwd,
    detached: true,
  })
  await once(child.stdout, 'data')
  process.kill(sign * child.pid!, 'SIGINT')
  const [[count], ending] = await Promise.all([once(child.stdout, 'data'), once(child, 'exit')])
  expect([Number.parseInt(count, 10), ending]).toEqual([1, [null, 'SIGTERM']])
  expect(lab.events('run/wait.cjs')[1]!.data.signal).toBe('SIGTERM')
})

test("a shell's process substitution reaches the command, and the command's text can be withdrawn", async (context) => {
  const reason = lackingProgram('bash') ?? lackingProgram('cat')
  context.skip(reason !== undefined, reason)
  const lab = project()
  const { stdout } = await start(
    'bash',
    ['-c', '"$0" "$1" exec -- cat <(echo piped)', process.execPath, COMMAND],
    lab,
  ).exit
  expect([stdout, (await lab.call(['show', 'cat'])).stdout]).toEqual([
    'piped\n',
    expect.stringContaining('cat /dev/fd/'),
  ])
  expect((await lab.call(['replay', 'cat'])).stderr).toContain("a pipe of its shell's")
  await lab.call(['withdraw', lab.events('run/cat')[0]!.data.command.text.$blob, '--reason', 'private'])
  expect(lab.stored()).not.toContain('/dev/fd/')
  expect(await lab.call(['replay', 'cat'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('withdrawn'),
  })
  expect((await lab.call(['replay', 'cat', '--', ...NOTHING])).stdout).toMatch(RAN_AGAIN)
})

test('a missing program, input or output is named', async () => {
  const lab = project()
  for (const [args, status, message] of [
    [['--', 'no-such-program'], 2, 'cannot run no-such-program'],
    [['--input', 'absent', '--', ...NOTHING], 2, 'there is no input absent'],
    [['--output', 'absent', '--', ...NOTHING], 0, 'the declared output absent does not exist'],
  ] as const)
    expect(await lab.call(['exec', ...args])).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    })
})

test('a replay compares declared outputs, and changes neither the ledger nor any file', async () => {
  const outside = scratch()
  const lab = project({
    'job.sh':
      'read text < in.txt; for f in out.txt undeclared.txt "$1" linked/file; do printf $text > "$f"; done',
    'in.txt': 'first',
  })
  symlinkSync(outside, join(lab.cwd, 'linked'))
  await lab.call([
    'exec',
    '--input',
    'in.txt',
    '--output',
    'out.txt',
    '--',
    'sh',
    'job.sh',
    join(lab.cwd, 'absolute.txt'),
  ])
  const before = lab.stored()
  expect((await lab.call(['replay', 'job.sh'])).stdout).toMatch(
    /^IDENTICAL: .* with 1 output file and exit status 0/,
  )
  writeFileSync(join(lab.cwd, 'in.txt'), 'second')
  const { status, json } = await lab.call(['replay', 'job.sh', '--json'])
  expect([status, json.replays[0].changes]).toEqual([1, ['in.txt has changed']])
  expect(json.replays[0].divergences[0]).toMatchObject({
    field: 'outputs["out.txt"]',
    replayed: `"${sha256('second')}"`,
  })
  // An output that the command no longer writes must not pass by lying there still.
  expect((await lab.call(['replay', 'job.sh', '--', ...NOTHING])).status).toBe(1)
  expect(await lab.call(['replay', 'job.sh', '--in-place'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('would overwrite'),
  })
  expect(['out.txt', 'undeclared.txt', 'absolute.txt', 'linked/file'].map(lab.read)).toEqual(
    Array(4).fill('first'),
  )
  expect(lab.stored()).toBe(before)
  rmSync(join(lab.cwd, 'out.txt'))
  await lab.call(['replay', 'job.sh', '--in-place'])
  expect(lab.read('out.txt')).toBe('second')
})

test('a replay refuses to write over a named file outside the project, or to copy a huge project', async () => {
  const [lab, target] = [project(), join(scratch(), 'model.bin')]
  await lab.call(['exec', '--name', 'job', '--', 'sh', '-c', ': > "$0"', target])
  expect(await lab.call(['replay', 'job'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(target),
  })
  renameSync(target, join(lab.cwd, 'sparse'))
  truncateSync(join(lab.cwd, 'sparse'), 3 * 1024 ** 3)
  expect(await lab.call(['replay', 'job'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Pass --in-place'),
  })
})

test.each<[string, (folder: string) => string]>([
  ['a bare path', (folder) => `echo replayed >${folder}/old/result`],
  ['a quoted path', (folder) => `echo replayed > "${folder}/old/a result"`],
  ['a folder', (folder) => `OUT=${folder}/old; echo replayed > $OUT/result`],
  ['a path with a placeholder', (folder) => `echo replayed > "${folder}/old/res$(echo ult)"`],
  ['a path from the home folder', () => 'echo replayed > ~/old/result'],
])('a replay refuses to overwrite what a script names by %s', async (_how, scriptFor) => {
  const files = { 'old/result': 'old', 'old/a result': 'old' }
  const lab = project(files)
  for (const HOME of [lab.cwd, scratch(files)]) {
    writeFileSync(join(lab.cwd, 'job.sh'), scriptFor(HOME))
    const { stream } = JSON.parse((await lab.call(['exec', '--json', '--', 'sh', 'job.sh'], { HOME })).stderr)
    const paths = Object.keys(files).map((name) => join(HOME, name))
    for (const path of paths) writeFileSync(path, 'precious')
    expect(await lab.call(['replay', stream], { HOME })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`would overwrite ${HOME}/old`),
    })
    expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['precious', 'precious'])
    for (const path of paths) rmSync(path)
    expect((await lab.call(['replay', stream], { HOME })).stdout).toMatch(RAN_AGAIN)
  }
})

test('an absolute path that was only read, or has been made relative, stops no replay', async () => {
  const [lab, data] = [project(), scratch({ 'in.txt': 'text\n' })]
  const script = `read text < ${data}/in.txt 2>/dev/null; echo $text > ${lab.cwd}/out.txt`
  await lab.call(['exec', '--name', 'job', '--', 'sh', '-c', script])
  expect(lab.events('run/job')[1]!.data).toEqual({ written: ['out.txt'], created: ['out.txt'] })
  expect((await lab.call(['replay', 'job'])).stderr).toContain('Make that path relative')
  const relative = script.replace(`${lab.cwd}/`, '')
  expect((await lab.call(['replay', 'job', '--', 'sh', '-c', relative])).stdout).toMatch(RAN_AGAIN)
})

test("a replay refuses where the command wrote over an old file in an argument's folder", async () => {
  const [lab, folder] = [project(), scratch({ 'deep/model': 'old' })]
  await lab.call(['exec', '--name', 'job', '--', 'sh', '-c', 'echo new > "$0"/deep/model', folder])
  expect((await lab.call(['replay', 'job'])).stderr).toContain(`would overwrite ${folder}`)
})

test("a stranger's command runs only with --allow-code", async () => {
  const [lab, marker] = [project(), join(scratch(), 'ran')]
  await lab.call(['exec', '--name', 'job', '--', 'sh', '-c', ': > "$MARKER"'], { MARKER: 'own' })
  const stranger = { ANTELOG_KEY_FILE: join(scratch(), 'key.pem'), MARKER: marker }
  const refused = await lab.call(['replay', 'job'], stranger)
  expect([refused.status, refused.stderr, existsSync(marker)]).toEqual([
    2,
    expect.stringMatching(/MARKER.*--allow-code/),
    false,
  ])
  expect((await lab.call(['replay', 'job', '--', ...NOTHING], stranger)).stdout).toMatch(RAN_AGAIN)
  expect([(await lab.call(['replay', 'job', '--allow-code'], stranger)).status, existsSync(marker)]).toEqual([
    3,
    true,
  ])
})

test('a recorded variable is given to the replay, and one that differs is reported', async () => {
  const lab = project()
  await lab.call(['exec', '--env', 'CODE', '--name', 'job', '--', 'sh', '-c', 'exit $CODE'], { CODE: '4' })
  expect((await lab.call(['replay', 'job'])).stdout).toMatch(RAN_AGAIN)
  expect((await lab.call(['replay', 'job'], { CODE: '5' })).stdout).toMatch(
    /field +exit.*CODE was 4, and is 5 here/s,
  )
})

const LOOP = `import { openLedger } from '${LIBRARY}'
import { choose } from './policy.mjs'
const ledger = await openLedger(process.env.OWN_LEDGER)
const run = await ledger.startRun('tuning', { labels: { seed: process.env.SEED ?? '1' } })
for (let step = 0; step < 3; step++) {
  const reply = await run.act(choose(step), () => Math.random())
  run.metric({ reply }, { step })
}
if (process.env.MORE) run.metric({ more: 1 })`

test('a JavaScript loop is recorded with its imports, and replayed with its answers played back', async () => {
  const lab = project({ 'loop.mjs': LOOP, 'policy.mjs': 'export const choose = (step) => step' })
  const recorded = await lab.call(['exec', '--json', '--', 'node', 'loop.mjs'])
  expect(JSON.parse(recorded.stderr)).toMatchObject({ stream: 'run/loop.mjs', runs: ['run/tuning'], exit: 0 })
  const before = lab.stored()
  const replay = async (env?) => (await lab.call(['replay', 'tuning', '--json'], env)).json.replays[0]
  expect(await replay()).toMatchObject({ verdict: 'played back', actions: 3, playedBack: 3 })
  expect((await replay({ MORE: '1' })).divergences).toMatchObject([
    { event: 'run/tuning@10', replayed: '"metric"' },
  ])
  expect((await replay({ SEED: '2' })).divergences).toMatchObject([{ field: 'labels.seed', replayed: '"2"' }])
  writeFileSync(join(lab.cwd, 'policy.mjs'), 'export const choose = (step) => step % 2')
  expect(await replay()).toMatchObject({
    divergences: [{ step: 2, field: 'action', recorded: '2', replayed: '0', site: 'loop.mjs:6:27' }],
    changes: ['policy.mjs has changed'],
  })
  expect(lab.stored()).toBe(before)
  const elsewhere = await lab.call(['exec', '--', 'node', 'loop.mjs'], { OWN_LEDGER: 'other' })
  expect(elsewhere.stderr).toContain('Give "antelog exec" the same one with --ledger')
})

test('a run that was recorded with no exec is replayed by a command that the user gives', async () => {
  const lab = project({ 'loop.mjs': LOOP, 'policy.mjs': 'export const choose = (step) => step' })
  await start('node', ['loop.mjs'], lab).exit
  expect(await lab.call(['replay', 'tuning'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('-- <command>'),
  })
  const { status, stdout } = await lab.call(['replay', 'tuning', '--', 'node', 'loop.mjs'])
  expect([status, stdout]).toEqual([3, expect.stringMatching(/3 steps.*the record ends early/s)])
})
