/** Each stable error code, with the exit status that the command gives for it. */
export const EXIT_STATUS = {
  damaged: 1,
  'rule-broken': 1,
  diverged: 1,
  'bad-input': 2,
  'bad-value': 2,
  'bad-plan': 2,
  'not-found': 2,
  'unknown-format': 2,
  'over-limit': 2,
  refused: 2,
  exhausted: 2,
  uncertain: 2,
  conflict: 2,
  busy: 2,
  closed: 2,
  'store-failed': 2,
  incomplete: 3,
  withdrawn: 3,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

/** Where in a ledger, value or plan an error lies. */
export interface Place {
  /** A line of the log, counted from 0. */
  readonly position?: number
  /** An event's name, `<stream>@<rev>`. */
  readonly event?: string
  /** A field's path, such as `values.loss`. */
  readonly field?: string
  /** The number of the `verify` rule that was broken. */
  readonly rule?: number
}

/** Every error that Antelog raises on purpose. The message names the place, the cause and the next step. */
export class AntelogError extends Error {
  override readonly name = 'AntelogError'
  readonly code: ErrorCode
  readonly place: Place

  constructor(code: ErrorCode, message: string, place: Place = {}) {
    super(message)
    this.code = code
    this.place = place
  }
}

/** An error as plain data, which can cross to another thread. */
export interface ErrorReport {
  readonly code: ErrorCode
  readonly message: string
  readonly place: Place
}

export function reportError(error: unknown, otherwise: ErrorCode): ErrorReport {
  // Where a `using` block and its closing both fail, the first failure is the cause.
  if (error instanceof Error && 'suppressed' in error) return reportError(error.suppressed, otherwise)
  if (error instanceof AntelogError) return { code: error.code, message: error.message, place: error.place }
  return { code: otherwise, message: messageOf(error), place: {} }
}

export function reviveError(report: ErrorReport): AntelogError {
  return new AntelogError(report.code, report.message, report.place)
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Why a path that the user named cannot be used. The system's text for the commonest slip repeats the path. */
export function pathFaultOf(error: unknown): string {
  const isAbsent = error instanceof Error && 'code' in error && error.code === 'ENOENT'
  return isAbsent ? 'there is no such file or folder. Check the path' : messageOf(error)
}
