import { expect, test } from 'vitest'
import { AntelogError, reportError } from './errors.ts'

test('where closing fails too, the first failure is reported', () => {
  const both = new SuppressedError(new Error('cannot close'), new AntelogError('busy', 'the cause'))
  expect(reportError(both, 'store-failed')).toMatchObject({ code: 'busy', message: 'the cause' })
})
