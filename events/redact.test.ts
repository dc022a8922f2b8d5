import { expect, test } from 'vitest'
import { redact } from './redact.ts'

test('credentials in URLs are removed, and the rest is kept', () => {
  expect(redact('cannot reach postgres://ann:p@ss@db.example/lab?sslmode=require&password=hunter2 now')).toBe(
    'cannot reach postgres://***@db.example/lab?sslmode=require&password=*** now',
  )
})
