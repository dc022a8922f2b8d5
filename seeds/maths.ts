// `Math.pow`, `exp`, `log`, `sin`, `cos` and `tanh` give other last bits on other engines and processors.
// These are written in plain IEEE 754 arithmetic, so they do not. `Math.sqrt` is exact everywhere.
import portableCos from '@stdlib/math-base-special-cos'
import portableExp from '@stdlib/math-base-special-exp'
import portableLog from '@stdlib/math-base-special-ln'
import portablePow from '@stdlib/math-base-special-pow'
import portableSin from '@stdlib/math-base-special-sin'
import portableTanh from '@stdlib/math-base-special-tanh'

export const cos: (radians: number) => number = portableCos
export const exp: (x: number) => number = portableExp
/** The natural logarithm. */
export const log: (x: number) => number = portableLog
export const pow: (base: number, exponent: number) => number = portablePow
export const sin: (radians: number) => number = portableSin
export const tanh: (x: number) => number = portableTanh
