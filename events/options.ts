import { AntelogError } from './errors.ts'
import { suggest } from './names.ts'
import { preview } from './validate.ts'

/** Refuses options that are not an object, or have a name that `call` does not know. */
export function checkOptionNames(call: string, known: readonly string[], options: unknown): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new AntelogError(
      'bad-input',
      `${call} takes its options as { ${known.join(', ')} }, and got ${preview(options)}`,
    )
  for (const name in options) {
    if (known.includes(name)) continue
    const hint = suggest(name, known) || ` It has only these: ${known.join(', ')}`
    throw new AntelogError('bad-input', `${call} has no option ${JSON.stringify(name)}.${hint}`)
  }
}
