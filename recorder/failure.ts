import { AntelogError } from '../events/errors.ts'
import { redact } from '../events/redact.ts'
import { shorten } from '../events/text.ts'
import type { Failure } from '../events/types.ts'

const LONGEST_MESSAGE = 4000

/** What is recorded of a thrown value: no stack trace, and no credentials. */
export function failureOf(error: unknown): Failure {
  const { name, message } = error instanceof Error ? error : { name: 'Error', message: error }
  const { code, status } = Object(error)
  return {
    name: recordableText(name),
    message: recordableText(message),
    code: markOf(code),
    status: markOf(status),
  }
}

/** Code decides by these whether to try again, and so must find them in a replay too. */
function markOf(mark: unknown): string | number | undefined {
  return typeof mark === 'string' ? recordableText(mark) : typeof mark === 'number' ? mark : undefined
}

/** It is cut only after the redaction, since half a secret would not be recognised. */
export function recordableText(text: unknown): string {
  return shorten(redact(String(text)).toWellFormed(), LONGEST_MESSAGE)
}

export function errorOf({ name, message, code, status }: Failure, cause?: unknown): Error {
  return Object.assign(new Error(message, cause === undefined ? undefined : { cause }), {
    name,
    code,
    status,
  })
}

export function isExhaustion(error: unknown): boolean {
  return error instanceof AntelogError && error.code === 'exhausted'
}
