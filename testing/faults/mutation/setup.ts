// Added to the copy's `testing/setup.ts`. A round's plan gives each of its tests one check to go without.
import { appendFileSync, readFileSync } from 'node:fs'
import { beforeEach } from 'vitest'

const plan: Record<string, number> | null = JSON.parse(readFileSync(process.env.CHECK_PLAN!, 'utf8'))

beforeEach(({ task, skip, onTestFinished }) => {
  const test = `${task.file.name} ${task.id}`
  if (plan && !(test in plan)) skip()
  Object.assign(process.env, { CHECK_TEST: test, CHECK_OFF: plan?.[test] ?? '' })
  const startedMs = Date.now()
  onTestFinished(() => {
    Object.assign(process.env, { CHECK_TEST: '', CHECK_OFF: '' })
    const outcome = {
      test,
      state: task.result?.state,
      ms: Date.now() - startedMs,
    }
    appendFileSync(process.env.CHECK_LOG!, `${JSON.stringify(outcome)}\n`)
  })
})
