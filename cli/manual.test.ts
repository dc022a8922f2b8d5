import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { transformSync } from 'esbuild'
import { expect, test } from 'vitest'
import { antelog, LIBRARY, start } from '../testing/command.ts'
import { blocksOf } from '../testing/docs.ts'
import { scratch } from '../testing/scratch.ts'
import { COMMANDS } from './commands.ts'

const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
]

test("the README's study fits 30 lines, and its commands print what it shows", async () => {
  const [study] = blocksOf('README.md', 'ts')
  expect(study.trimEnd().split('\n').length).toBeLessThanOrEqual(30)
  const cwd = scratch({ 'guess.ts': study })
  for (const step of blocksOf('README.md', 'console')[0]
    .split(/^\$ npx antelog /m)
    .slice(1)) {
    const [call, ...shown] = step.trimEnd().split('\n')
    const { status, stdout } = await antelog(call.split(' '), { cwd })
    expect(status).toBe(0)
    for (const line of shown.filter((line) => line.trim() !== '…')) expect(stdout).toContain(line)
  }
})

test("the library page's loop records a run", async () => {
  const { code } = transformSync(blocksOf('docs/library.md', 'ts')[0].replace("'antelog'", `'${LIBRARY}'`), {
    loader: 'ts',
  })
  const cwd = scratch({ 'loop.mjs': code })
  expect(await start(process.execPath, ['loop.mjs'], { cwd }).exit).toMatchObject({ status: 0, stderr: '' })
  expect((await antelog(['show', 'tuning', '--json'], { cwd })).json).toMatchObject({
    status: 'completed',
    spent: { actions: 5 },
  })
})

test('each command has help, and a row on the page of the command', async () => {
  const page = readFileSync('docs/command.md', 'utf8')
  const { stdout } = await antelog(['--help'])
  expect(stdout).toMatch(/^Check:\n {2}verify /m)
  for (const name of Object.keys(COMMANDS)) {
    expect(stdout).toMatch(new RegExp(`^  ${name} .*\\w`, 'm'))
    expect(page).toMatch(new RegExp(`^\\| .*\`${name}\\b`, 'm'))
  }
})

test.each([
  [['frob'], "unknown command 'frob'"],
  [['run'], "missing required argument 'name|file'"],
  [['run', 'forrage'], 'Did you mean "forage"?'],
  [['run', 'forage', '--workers', '0'], 'Expected a whole number from 1'],
  [['run', 'forage', '--shard', '0/2'], 'Expected i/n'],
  [['run', 'forage', '--param', 'nope=1'], 'params.nope'],
  [['run', 'steering-photo', '--file', 'photo=absent.jpg'], 'files.photo: there is no file /'],
  [['verify', '--checkpoint', 'absent.txt'], 'absent.txt: there is no such file or folder'],
  [['ls'], 'there is no ledger at'],
])('a wrong call exits 2 with its cause, and makes nothing: %j', async (args, message) => {
  const cwd = scratch()
  const { status, stdout, stderr } = await antelog(args, { cwd })
  expect([status, stdout, readdirSync(cwd)]).toEqual([2, '', []])
  expect(stderr).toContain(message)
  expect(stderr).not.toMatch(/^\s+at /m)
})

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const links = [
    ...readFileSync(page, 'utf8')
      .replace(/^```.*?^```/gms, '')
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ]
  const broken = links.filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page
    return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
