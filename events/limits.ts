const MEBIBYTE = 1024 * 1024

/** Every bound on what a ledger holds. Past one, the refusal is immediate. */
export const LIMITS = {
  /** One line of the log. A conclusion lists every run, so this also bounds a plan. */
  eventBytes: 32 * MEBIBYTE,
  /** The lines under one seal. */
  batchBytes: 64 * MEBIBYTE,
  /** The text of a value of which only the digest is kept. */
  digestBytes: 256 * MEBIBYTE,
  integerDigits: 10_000,
  blobBytes: 1024 * MEBIBYTE,
  /** A ledger's own `checkpoint`, of which Antelog writes about 250 bytes. */
  checkpointBytes: MEBIBYTE / 16,
  /** Levels of arrays and objects in an event's data. */
  nesting: 64,
  nameLength: 200,
  plannedRuns: 200_000,
  /** Inputs of all the runs of a plan together. */
  plannedInputs: 2_000_000,
  /** A receipt file holds a commit and its answer, as JSON inside JSON. */
  receiptBytes: 160 * MEBIBYTE,
  receiptEvents: 256,
  /** An RFC 3161 token, with its certificates. */
  tokenBytes: MEBIBYTE / 4,
  bundleFiles: 2_000_000,
  /** What a bundle may unpack to, as a multiple of its size, beyond one batch. */
  bundleExpansion: 100,
  /** Actions and probes that a run begins with no `await` between them. */
  unawaitedActions: 100_000,
  expressionLength: 10_000,
} as const

export function formatBytes(bytes: number): string {
  return bytes >= MEBIBYTE ? `${Math.round(bytes / MEBIBYTE)} MiB` : `${Math.round(bytes / 1024)} KiB`
}
