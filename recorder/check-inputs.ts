import { decodeValue } from '../events/decode.ts'
import { encodeValue } from '../events/encode.ts'
import { AntelogError, messageOf } from '../events/errors.ts'
import { type BlobValue, blob } from '../events/marks.ts'
import { formatPath } from '../events/path.ts'
import type { Plan } from '../events/plan.ts'
import type { CompiledStudy } from './compile.ts'
import { planError } from './plan-error.ts'
import { fieldsOf, mapFields } from './plan-form.ts'
import { sourceEventsOf } from './source.ts'
import type { StudyDefinition } from './study.ts'
import { fileOf } from './supplies.ts'

/** The plan to freeze, once the study's own `check` has accepted or converted its inputs. */
export async function checkInputs(
  check: StudyDefinition['check'],
  plan: Plan,
  compiled: CompiledStudy,
): Promise<Plan> {
  const params = decodeValue(encodeValue(plan.params)) as Plan['params']
  let returned: unknown
  try {
    returned = await check?.({
      params,
      file: (name) => fileOf(plan, name).bytes(),
      sourceEvents: () => sourceEventsOf(plan),
      require: <Module>(name: string) => compiled.require(name) as Module,
    })
  } catch (error) {
    throw new AntelogError('bad-input', `${plan.name} refuses its input: ${messageOf(error)}`)
  }
  const converted = fieldsOf(returned ?? {}, ['check'])
  return {
    ...plan,
    params: { ...plan.params, ...fieldsOf(converted.params ?? {}, ['check', 'params']) },
    files: converted.files ? mapFields(converted.files, ['check', 'files'], blobOf) : plan.files,
  }
}

function blobOf(bytes: unknown, name: string): BlobValue {
  if (bytes instanceof Uint8Array) return blob(bytes)
  throw planError(formatPath(['check', 'files', name]), 'expected a Uint8Array')
}
