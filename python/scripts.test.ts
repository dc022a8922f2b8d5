// Python scripts under the built command, as docs/scripts.md shows them.
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { COMMAND, start } from '../testing/command.ts'
import { project } from '../testing/project.ts'
import { lackingPython } from '../testing/python.ts'
import { dataOf, lowerBound } from '../testing/recount.ts'
import { scratch } from '../testing/scratch.ts'

beforeEach(({ skip }) => skip(lackingPython !== undefined, lackingPython))

const DOCS = readFileSync(new URL('../docs/scripts.md', import.meta.url), 'utf8')
const documented = (name: string) => new RegExp(`\n(# ${name}\n.*?)\`\`\``, 's').exec(DOCS)![1]!
const script = (body: string) =>
  `import antelog, os, random, sys\nVARIANT = os.environ.get("VARIANT")\n${body}\n`

test('the CartPole script of the docs diverges at its line, and once seeded, is identical', async () => {
  const lab = project({ 'train.py': documented('train.py') })
  expect(await lab.call(['exec', '--', 'python', 'train.py'])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  })
  const diverged = await lab.call(['replay', 'cartpole'])
  expect([diverged.status, diverged.stderr]).toEqual([1, ''])
  expect(diverged.stdout).toMatch(
    /the agent diverged at run\/cartpole@\d+ \(commit.*field +action.*train\.py:11\n/s,
  )
  writeFileSync(
    join(lab.cwd, 'train.py'),
    documented('train.py').replace('    for ', '    env.action_space.seed(run.seed)\n$&'),
  )
  await lab.call(['exec', '--', 'python', 'train.py'])
  const identical = await lab.call(['replay', 'cartpole.2'])
  expect([identical.status, identical.stdout.split('\n')[0]]).toEqual([0, /^IDENTICAL.*/m.exec(DOCS)![0]])
})

test('case 12: one unseeded draw at step 96 of 192 on FrozenLake is found, with what has changed', async () => {
  const lab = project({
    'policy.py':
      'import random\ndef choose(step):\n    return [step % 4, random.random() if step == 96 else 0]\n',
    'lake.py': script(`import gymnasium, policy
gymnasium.__version__ = os.environ.get("VERSION", "1.0")
class Lake(gymnasium.ActionWrapper):
    def action(self, action): return action[0]
with antelog.run("lake") as run:
    env = run.wrap(Lake(gymnasium.make("FrozenLake-v1")))
    env.reset(seed=1)
    if VARIANT: env.unwrapped.s = 10
    for step in range(192):
        if any(env.step(policy.choose(step))[2:4]): env.reset()`),
  })
  await lab.call(['exec', '--', 'python', 'lake.py'])
  writeFileSync(join(lab.cwd, 'policy.py'), `${lab.read('policy.py')}# edited\n`)
  const [replay] = (await lab.call(['replay', 'lake', '--json'], { VERSION: '2.0' })).json.replays
  const recorded = lab.events('run/lake').filter(({ type }) => type === 'commit')[96]!
  expect(replay.divergences).toMatchObject([
    {
      event: `run/lake@${recorded.rev}`,
      step: 96,
      field: 'action[1]',
      recorded: `${recorded.data.action[1]}`,
      side: 'agent',
      site: 'lake.py:12',
    },
  ])
  expect(Number(replay.divergences[0].replayed)).not.toBe(recorded.data.action[1])
  expect(replay.changes).toEqual(['policy.py has changed', 'gymnasium was 1.0, and is 2.0 here'])
  const [moved] = (await lab.call(['replay', 'lake', '--json'], { VARIANT: 'moved' })).json.replays
  expect(moved.divergences).toMatchObject([{ step: 0, side: 'world', field: 'consequence.observation' }])
})

test('case 13: each of five differences fails, and case 1: NaN replays as NaN', async () => {
  const lab = project({
    'job.py': script(`if VARIANT == "no events": sys.exit()
class Jammed(Exception): pass
def jam(): raise Jammed("stuck")
with antelog.run("job") as run:
    for step in range({"more": 4, "fewer": 2}.get(VARIANT, 3)):
        run.metric({"draw": run.act([step, VARIANT == "argument"], random.random), "nan": float("nan")})
    try: run.probe("jam", jam)
    except Jammed as error: run.output("result", [str(error), VARIANT == "result"])`),
  })
  await lab.call(['exec', '--', 'python', 'job.py'])
  expect((await lab.call(['replay', 'job'])).stdout).toMatch(
    /^PLAYED BACK: .* 4 steps and 15 events compared/,
  )
  for (const [VARIANT, divergence] of Object.entries({
    more: { event: 'run/job@10', recorded: '"probe"', replayed: '"commit"' },
    fewer: { event: 'run/job@7', recorded: '"commit"', replayed: '"probe"' },
    argument: { event: 'run/job@1', field: 'action[1]' },
    result: { event: 'run/job@12', field: 'value[1]' },
    'no events': { event: 'run/job@0', recorded: '"run.started"' },
  })) {
    const { status, json } = await lab.call(['replay', 'job', '--json'], { VARIANT })
    expect([status, json.replays[0].divergences]).toMatchObject([1, [divergence]])
  }
})

test('a replay reports what was recorded inside an act, and does not wait for ever', async () => {
  const lab = project({
    'job.py': script('with antelog.run("job") as run: run.act(1, lambda: run.charge({"a": 1}))'),
  })
  await lab.call(['exec', '--', 'python', 'job.py'])
  const { json } = await lab.call(['replay', 'job', '--json'])
  expect(json.replays[0].divergences).toMatchObject([{ event: 'run/job@2', recorded: '"charge"' }])
})

test('a replay refuses to overwrite what an imported module names by its absolute path', async () => {
  const model = join(scratch(), 'model')
  const lab = project({
    'paths.py': `MODEL = "${model}"`,
    'job.py': script('import paths\nopen(paths.MODEL, "w").close()\nantelog.run("job").finish()'),
  })
  await lab.call(['exec', '--', 'python', 'job.py'])
  expect((await lab.call(['replay', 'job'])).stderr).toContain(`would overwrite ${model}`)
})

test('runs that workers start are matched by their labels, in any order', async () => {
  const lab = project({
    'sweep.py': script(`import multiprocessing
def trial(seed):
    with antelog.run("trial", seed=seed) as run: run.metric({"draw": random.Random(seed).random()})
with multiprocessing.get_context("fork").Pool(2) as pool: pool.map(trial, range(4)[::-1 if VARIANT else 1])`),
  })
  await lab.call(['exec', '--', 'python', 'sweep.py'])
  expect((await lab.call(['replay', 'sweep.py', '--json'], { VARIANT: 'back' })).json.replays).toMatchObject([
    { verdict: 'identical', runs: 5 },
  ])
})

test('a replay never steps sealed hardware, and its metrics so far are those of the recording', async () => {
  const lab = project({
    'rig.py': script(`import gymnasium
with antelog.run("rig") as run:
    bare = gymnasium.make("CartPole-v1")
    if VARIANT: bare.reset = bare.step = None
    env = run.wrap(bare, sealed=True)
    observation, _ = env.reset()
    for step in range(3):
        observation = env.step(int(observation[2] > 0))[0]
        run.metric({"angle": observation[2] * 3})
        if step == 1: run.output("rows", len(run.metrics()))`),
  })
  await lab.call(['exec', '--', 'python', 'rig.py'])
  const { json } = await lab.call(['replay', 'rig', '--json'], { VARIANT: 'unplugged' })
  expect(json.replays).toMatchObject([{ verdict: 'played back', actions: 3, playedBack: 4 }])
})

test('case 5: a kill between a commit and its receipt loses nothing, and the action is uncertain', async () => {
  const lab = project({
    'job.py': script(`with antelog.run("job") as run:
    for step in range(1000): run.metric({"a": step})
    run.act("launch", lambda: (run.metric({"last": 1}), os.kill(os.getpid(), 9)))`),
  })
  await lab.call(['exec', '--', 'python', 'job.py'])
  expect(
    lab
      .events('run/job')
      .slice(1000)
      .map(({ type }) => type),
  ).toEqual(['metric', 'commit', 'metric'])
  expect((await lab.call(['verify', '--json'])).json).toMatchObject({
    status: 'intact',
    unfinishedRuns: 1,
    uncertainActions: 1,
  })
})

test('case 5: on a full disk the script gets an error, and the action is not carried out', async () => {
  const lab = project({
    'job.py': script(`run = antelog.run("job")
run.act("small", lambda: print("first"))
run.flush()
try: run.act("x" * 2_000_000, lambda: print("second"))
except antelog.AntelogError as error: print(error.code)`),
  })
  const limited = [
    '-c',
    'ulimit -f 1000; exec "$@"',
    'sh',
    process.execPath,
    COMMAND,
    'exec',
    '--',
    'python',
    'job.py',
  ]
  expect(await start('sh', limited, lab).exit).toMatchObject({
    status: 2,
    stdout: 'first\nstore-failed\n',
    stderr: expect.stringContaining('EFBIG'),
  })
  expect((await lab.call(['verify', '--json'])).json.status).toMatch(/^(interrupted|intact)$/)
  expect((await lab.call(['exec', '--', 'true'])).status).toBe(0)
  expect(lab.events('run/job').map(({ type }) => type)).toEqual(['run.started', 'commit', 'receipt'])
})

test('case 10: no token reaches the ledger or a message', async () => {
  const lab = project({
    'job.py': script(
      'with antelog.run("job") as run: run.metric({"a": 1}); raise ValueError(f"{sys.argv[2]} or {os.environ[\'LAB_TOKEN\']} at {os.environ[\'DATABASE_URL\']}")',
    ),
  })
  execFileSync(
    'sh',
    ['-c', 'git init -q; git remote add origin https://Hush1-remote@git.example/lab.git'],
    lab,
  )
  const env = {
    DATABASE_URL: 'postgres://ann:Hush2-url@db.example/lab',
    LAB_TOKEN: 'Hush3-variable',
    OTHER: 'Hush4',
  }
  const args = [
    'python',
    'job.py',
    '--token',
    'Hush5-option',
    '--api-key=Hush6',
    'https://a.example/?sig=Hush7',
  ]
  await lab.call(['exec', '--env', 'DATABASE_URL', '--env', 'LAB_TOKEN', '--', ...args], env)
  expect(lab.stored()).toMatch(/\*\*\* or \*\*\* at postgres.*git\.example/s)
  expect(lab.stored()).not.toContain('Hush')
  const refused = await lab.call(['replay', 'job'], env)
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('a secret was taken out')])
  const replayed = await lab.call(['replay', 'job', '--', ...args], env)
  expect(replayed.stdout).toMatch(/^IDENTICAL/)
  const badStore = await lab.call([
    'exec',
    '--ledger',
    'nothing://ann:Hush8-store@db.example/lab',
    '--',
    'true',
  ])
  expect(refused.stderr + replayed.stdout + badStore.stderr).not.toContain('Hush')
})

test('the study of the docs compares mean returns, is audited, and says what was not frozen', async () => {
  const lab = project({ 'pole.yaml': documented('pole.yaml'), 'pole.py': documented('pole.py') })
  const { json } = await lab.call(['run', 'pole.yaml', '--json'])
  expect(json).toMatchObject({ runs: { exhausted: 6 }, verdicts: [{ verdict: 'supported' }] })
  const meanReturn = (arm: string, seed: number) => {
    const steps = dataOf(lab.events(`run/pole/${arm}/${seed}`), 'receipt').map((data) => data.consequence)
    const isEnd = (step) => step.terminated || step.truncated
    const total = steps
      .slice(0, steps.findLastIndex(isEnd) + 1)
      .reduce((sum, step) => sum + (step.reward ?? 0), 0)
    return total / steps.filter(isEnd).length
  }
  const gains = [0, 1, 2].map((seed) => meanReturn('lean', seed) - meanReturn('random', seed))
  expect(json.verdicts[0].comparisons[0].examples[0].left).toBeCloseTo(lowerBound(gains, 4.302653), 3)
  expect(json.limits).toEqual([
    expect.stringMatching(/^Not frozen: the interpreter \(python\), its packages.*gymnasium 1\./),
  ])
  const audit = await lab.call(['audit'])
  expect([audit.status, audit.stdout]).toEqual([
    0,
    expect.stringMatching(/IDENTICAL: replay of pole: 6 runs.*Not shown.*\n +blind/s),
  ])
})

test('a study with phases and a gate resumes after a kill, and repeats no action', async () => {
  const lab = project({
    'start.txt': '5',
    'plan.yaml': `{ name: climb, world: hill, command: [python, climb.py], sources: [climb.py], arms: [only],
      seeds: { train: [1], test: [9007199254740993] }, heldOut: [test], files: { start: start.txt }, params: { rise: 2 },
      phases: { train: {}, test: { inputs: { best: { phase: train } } } }, gates: { main: 'min(height) > 6' },
      claims: { high: 'mean(height[phase=test]) == 7' } }`,
    'climb.py': script(`with antelog.run() as run:
    if run.phase == "test":
        run.metric({"height": run.input("best") if run.seed == 9007199254740993 else 0})
        sys.exit()
    height = int(run.file("start"))
    first = run.candidate(height)
    run.act("note", lambda: open(os.environ["NOTE"], "a").write("once"))
    run.flush()
    if VARIANT == "kill": os.kill(os.getppid(), 9); sys.exit()
    for tried in (height + 1, height + run.params["rise"] + (VARIANT == "other")):
        child = run.candidate(tried, parents=[first])
        if run.judge(child, [run.metric({"height": tried})]): run.output("best", tried)`),
  })
  const NOTE = join(lab.cwd, 'note')
  expect((await lab.call(['run', 'plan.yaml'], { NOTE, VARIANT: 'kill' })).status).toBe(null)
  const { json } = await lab.call(['run', 'plan.yaml', '--json'], { NOTE })
  expect([json.verdicts[0].verdict, lab.read('note')]).toEqual(['supported', 'once'])
  const decisions = lab.events('run/climb/train/only/1').filter(({ data }) => data.candidate)
  expect(decisions.map(({ type }) => type)).toEqual(['rejection', 'promotion'])
  expect((await lab.call(['audit'])).status).toBe(0)
  const other = await lab.call(['audit'], { VARIANT: 'other' })
  expect([other.status, other.stdout]).toEqual([1, expect.stringContaining('called at climb.py:13')])
})
