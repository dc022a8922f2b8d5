import { expect, test } from 'vitest'
import { IS_FULL, randomIntegers, report } from '../scale.ts'
import { findChecks } from './find.ts'
import { Workshop } from './workshop.ts'

/** The tests that give `verify` and `replay` something to find. */
const TESTS = IS_FULL
  ? /^(events\/encode|replayer\/(?!copy)[\w-]+|domain\/(compare|plan)|ledger\/(timestamp|receipts\/receipts)|recorder\/(journal|source|custody))\.test\.ts$/
  : /^replayer\/rules\.test\.ts$/
const SAMPLE = 8
const MOST_TRIES = 4

test('a check is each part of a condition that leads to a fault, and each call of a checker', () => {
  const source = `function checkAll(a, b) {
    const isWhole = a.size > 0 && a.root
    if (!isWhole || (b && b.late)) throw damageAt(0, 'one')
    checkLastSeal(a)
    if (b.quiet) log()
    if (a.signed) return
    throw damageAt(1, 'two')
  }`
  expect(findChecks(source).map(({ start, end, kind }) => [source.slice(start, end), kind])).toEqual([
    ['a.size > 0', false],
    ['a.root', false],
    ['b && b.late', true],
    ['checkLastSeal(a)', 'call'],
    ['a.signed', false],
  ])
})

test('with any one check of verify or replay switched off, a test fails', async () => {
  const workshop = new Workshop()
  expect(workshop.checks.length, 'the patterns no longer fit the source').toBeGreaterThan(150)
  await workshop.build()
  const files = workshop.files.filter((file) => TESTS.test(file))
  const baseline = [...(await workshop.run(files, null))]

  // Only a test in which a check finds a fault can miss it. The most pointed of them are tried first.
  baseline.sort(([, a], [, b]) => a.found.size - b.found.size || a.ms! - b.ms!)
  let alive = workshop.checks.map((check, id) => ({
    check,
    id,
    untried: baseline.flatMap(([test, { found, state }]) =>
      state === 'pass' && found.has(id) ? [test] : [],
    ),
    tries: 0,
  }))
  if (!IS_FULL) {
    const random = randomIntegers('checks')
    const reached = alive.filter(({ check, untried }) => check.startsWith('domain/') && untried.length > 0)
    alive = Array.from({ length: SAMPLE }, () => reached.splice(random(reached.length - 1), 1)[0])
  }
  const counts = { checks: alive.length, 'test runs': 0, survivors: 0 }

  for (;;) {
    const plan: Record<string, number> = {}
    for (const one of alive.toSorted((a, b) => a.untried.length - b.untried.length)) {
      // A check that has survived a test is tried in more of them at once.
      const tests = one.untried.filter((test) => !(test in plan)).slice(0, MOST_TRIES ** one.tries)
      one.untried = one.untried.filter((test) => !tests.includes(test))
      if (tests.length > 0) one.tries++
      for (const test of tests) plan[test] = one.id
    }
    const tests = Object.keys(plan)
    if (tests.length === 0) break
    const outcomes = await workshop.run([...new Set(tests.map((test) => test.split(' ')[0]))], plan)
    const isMissed = (test: string) =>
      outcomes.get(test)?.state === 'fail' && outcomes.get(test)!.found.has(plan[test])
    const killed = new Set(tests.filter(isMissed).map((test) => plan[test]))
    alive = alive.filter(({ id }) => !killed.has(id))
    counts['test runs'] += tests.length
  }
  report('Checks switched off', { ...counts, survivors: alive.length })
  expect(alive.map(({ check }) => check)).toEqual([])
}, 3_600_000)
