import { expect, test } from 'vitest'
import { lackingPython, PYTHON_FOLDER, python } from '../testing/python.ts'

test.for(['ruff check', 'ruff format --check', 'mypy', 'pytest -q'])('%s passes', async (check, { skip }) => {
  skip(lackingPython !== undefined, lackingPython)
  const exit = await python(['-m', ...check.split(' ')], { cwd: PYTHON_FOLDER })
  expect(exit.status, exit.stdout + exit.stderr).toBe(0)
})
