import { expect, test } from 'vitest'
import { formatReply } from './wire.ts'

test("a reply is one line to a reader that also splits at Unicode's separators", () => {
  expect(formatReply(1, 'a\u2028b\u2029')).toBe('{"id":1,"result":"a\\u2028b\\u2029"}\n')
})
