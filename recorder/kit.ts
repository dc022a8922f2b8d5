// The part of the public API that is frozen into every study, so that a later Antelog cannot change a study's draws.
export { blob, digest, shaped } from '../events/marks.ts'
export { cos, exp, log, pow, sin, tanh } from '../seeds/maths.ts'
export { range } from '../seeds/namespaces.ts'
export { createRandom } from '../seeds/random.ts'
export { defineStudy } from './study.ts'
