// Built into the copy whose checks are switched off, so it also runs in that copy's threads and commands.
// It imports nothing, since the build for browsers holds it too.

const env = globalThis.process?.env ?? {}
const noted = new Set<string>()

/** Notes that a check has found a fault in the test that is running, and says whether that check is off. */
function isOff(id: number): boolean {
  const line = `${JSON.stringify({ test: env.CHECK_TEST, found: id })}\n`
  if (env.CHECK_TEST && !noted.has(line))
    process.getBuiltinModule('node:fs').appendFileSync(env.CHECK_LOG!, line)
  noted.add(line)
  return env.CHECK_OFF === `${id}`
}

export function switched(id: number, faultValue: boolean, value: unknown): unknown {
  return Boolean(value) === faultValue && isOff(id) ? !faultValue : value
}

export function switchedCall(id: number, call: () => any): unknown {
  try {
    const ruling = call()
    return ruling?._tag === 'Left' && isOff(id) ? { _tag: 'Right' } : ruling
  } catch (error) {
    if (!isOff(id)) throw error
  }
}
