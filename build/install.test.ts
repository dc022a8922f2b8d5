import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, test } from 'vitest'
import { start } from '../testing/command.ts'
import { blocksOf } from '../testing/docs.ts'
import { scratch } from '../testing/scratch.ts'

const ROOT = join(import.meta.dirname, '..')

async function succeed(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await start(program, args, { cwd }).exit
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0)
  return stdout
}

const SOURCES = {
  async 'the packed tarball'() {
    // From a copy, since packing builds again, and the other tests are using dist/.
    const copy = scratch()
    await succeed(ROOT, 'git', 'clone', '--quiet', ROOT, copy)
    await succeed(copy, 'npm', 'ci', '--prefer-offline')
    await succeed(copy, 'npm', 'pack')
    return join(copy, readdirSync(copy).find((name) => name.endsWith('.tgz'))!)
  },
  'a git URL': async () =>
    `git+${pathToFileURL(ROOT).href}#${(await succeed(ROOT, 'git', 'rev-parse', 'HEAD')).trim()}`,
}

describe.skipIf(!process.env.CI)('installing the last commit (needs the registry, so set CI)', () => {
  test.each(Object.entries(SOURCES))(
    'from %s, in an empty folder',
    { timeout: 600_000 },
    async (_name, sourceOf) => {
      const [study] = blocksOf('README.md', 'ts')
      const folder = scratch({
        'package.json': '{ "type": "module" }',
        'guess.ts': study,
        'wrong.ts': study.replace("run.arm === 'bisect'", "run.arm === 'bisekt'"),
        'loop.ts': blocksOf('docs/library.md', 'ts')[0],
        'receipt.ts': "import { checkReceipt } from 'antelog/receipt'\nexport const check = checkReceipt",
      })
      await succeed(folder, 'npm', 'install', '--prefer-offline', await sourceOf(), '@types/node@26')
      const command = join(folder, 'node_modules/.bin/antelog')
      await succeed(folder, command, 'run', 'forage', '--quick')
      await succeed(folder, command, 'run', 'guess.ts')
      expect(await succeed(folder, command, 'audit')).toContain('Audit PASSED')

      const ui = start(command, ['ui', '--json'], { cwd: folder })
      const [printed] = await once(ui.child.stdout!, 'data')
      const page = await (await fetch(JSON.parse(printed).url)).text()
      ui.child.kill()
      await ui.exit
      expect(page).toContain('<title>Antelog')

      const tsc = [
        join(ROOT, 'node_modules/.bin/tsc'),
        '--strict',
        '--noEmit',
        '--module',
        'nodenext',
        '--types',
        'node',
      ] as const
      await succeed(folder, ...tsc, 'guess.ts', 'loop.ts', 'receipt.ts')
      expect((await start(tsc[0], [...tsc.slice(1), 'wrong.ts'], { cwd: folder }).exit).stdout).toContain(
        'bisekt',
      )
    },
  )
})
