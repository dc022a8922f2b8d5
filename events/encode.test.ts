import { existsSync, readdirSync, readFileSync } from 'node:fs'
import oracle from 'canonicalize'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DataChecker } from './check-data.ts'
import { decodeValue } from './decode.ts'
import { encodeValue } from './encode.ts'
import { sha256 } from './hash.ts'
import { LIMITS } from './limits.ts'
import { blob, digest, shaped } from './marks.ts'

const VECTORS = new URL('../../shared/vectors/jcs/', import.meta.url)
const RUNS = { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) }

const isAccepted = (json: string) => {
  try {
    const bytes = Buffer.from(`{"name":"x","value":${json}}`)
    new DataChecker(bytes).check('output', 0, bytes.length)
    return true
  } catch (error: any) {
    if (error.code !== 'damaged') throw error
    return false
  }
}

test('the RFC 8785 vectors', (context) => {
  context.skip(!existsSync(VECTORS), 'needs the shared vectors')
  const names = readdirSync(new URL('input', VECTORS))
  expect(names).toHaveLength(6)
  for (const name of names) {
    const [input, output] = ['input', 'output'].map((side) =>
      readFileSync(new URL(`${side}/${name}`, VECTORS), 'utf8'),
    )
    expect(encodeValue(JSON.parse(input))).toBe(output)
    expect(isAccepted(output)).toBe(true)
    expect(isAccepted(input)).toBe(false)
  }
})

describe('on random values', () => {
  const json = fc
    .jsonValue({ stringUnit: 'binary' })
    .map((value) => JSON.parse(JSON.stringify(value).replaceAll('$', 'S')))

  test('the text is that of an independent RFC 8785 library, and a reader accepts it', () => {
    fc.assert(
      fc.property(json, (value) => encodeValue(value) === oracle(value) && isAccepted(oracle(value)!)),
      RUNS,
    )
  })

  test('a reader accepts changed text only where it is still canonical', () => {
    const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...' 0159.eE+-"\\/u,:{}[]atn\t\x7fé'))
    const property = fc.property(json, edit, (value, [at, cut, insert]) => {
      const characters = [...oracle(value)!]
      characters.splice(at % characters.length, cut, insert)
      const text = characters.join('')
      const whole = `{"name":"x","value":${text}}`
      let isCanonical = false
      try {
        isCanonical = oracle(JSON.parse(whole)) === whole
      } catch {}
      expect(isAccepted(text), text).toBe(isCanonical)
    })
    fc.assert(property, { ...RUNS, numRuns: 5 * RUNS.numRuns })
  })

  test('decoding undoes encoding', () => {
    const key = fc.oneof(fc.string(), fc.constantFrom('$', '$$', '$num', '$blob', '__proto__', '10', '2'))
    const leaves = [
      fc.double(),
      fc.bigInt(),
      fc.string({ unit: 'binary' }),
      fc.boolean(),
      fc.constant(null),
      fc.float64Array(),
      fc.int16Array(),
    ]
    const property = fc.property(fc.anything({ key, values: leaves }), (value) => {
      const text = encodeValue(value)
      expect(decodeValue(text)).toEqual(value)
      expect(isAccepted(text)).toBe(true)
    })
    fc.assert(property, RUNS)
  })
})

test('case 1: six special values stay distinct', () => {
  const values = [1, Number.NaN, Infinity, -Infinity, -0, null]
  expect(encodeValue(values)).toBe(
    '[1,{"$num":"NaN"},{"$num":"Infinity"},{"$num":"-Infinity"},{"$num":"-0"},null]',
  )
  expect(decodeValue(encodeValue(values))).toStrictEqual(values)
})

test('case 3: numbers and keys have one spelling', () => {
  expect(encodeValue({ é: 1.0, $num: 1e-7, 2: 1e21, 10: undefined, 11: [undefined] })).toBe(
    '{"$$num":1e-7,"11":[null],"2":1e+21,"é":1}',
  )
})

test('typed arrays are little-endian, with one NaN', () => {
  const otherNaN = new Float32Array(Uint32Array.of(0xffc00001, 0x3f800000).buffer)
  expect(encodeValue(shaped(otherNaN, [1, 2]))).toBe(
    '{"$array":{"data":"AADAfwAAgD8=","shape":[1,2],"type":"float32"}}',
  )
  expect(() => encodeValue({ image: shaped(otherNaN, [3]) })).toThrow('image has the shape [3]')
})

test('blobs and digests are named by their hashes', () => {
  expect(encodeValue([blob('text'), digest({ b: 1, a: 2 })])).toBe(
    `[{"$blob":"${sha256('text')}"},{"$digest":"${sha256('{"a":2,"b":1}')}"}]`,
  )
})

describe('case 4: what cannot be recorded is refused with its path', () => {
  const cycle: any = { inner: {} }
  cycle.inner.back = cycle
  test.each([
    [{ a: [1, () => 1] }, 'a[1] is a function'],
    [{ a: Symbol('s') }, 'a is a symbol'],
    [{ model: cycle }, 'model.inner.back refers back'],
    [{ 'a b': '\ud800' }, '["a b"] holds a lone surrogate'],
    [{ a: { '\udc00': 1 } }, 'a has a key with a lone surrogate'],
    [{ seen: new Map([[1, 2]]) }, 'seen is a Map'],
    [{ later: Promise.resolve() }, 'later is a Promise, which cannot be recorded: await it first'],
  ])('%#', (value, message) => expect(() => encodeValue(value)).toThrow(message))
})

test('writer and reader agree on the nesting limit', () => {
  const nested = (depth: number, core: unknown) =>
    Array.from({ length: depth }).reduce((inner) => [inner], core)
  for (const core of [1, Number.NaN, 5n]) {
    expect(
      isAccepted(encodeValue({ value: nested(LIMITS.nesting - 1, core) }).slice('{"value":'.length, -1)),
    ).toBe(true)
    expect(() => encodeValue({ value: nested(LIMITS.nesting, core) })).toThrow('nested more than 64')
  }
  expect(isAccepted(`${'['.repeat(100_000)}${']'.repeat(100_000)}`)).toBe(false)
})

test('a value that doubles at each level is refused before it fills the memory', () => {
  const bomb = Array.from({ length: 50 }).reduce((inner) => [inner, inner], 'x'.repeat(1000))
  expect(() => encodeValue(bomb)).toThrow('larger than the 32 MiB')
})

test.each([
  '{"$num":"1"}',
  '{"$int":"01"}',
  '{"$int":"-0"}',
  '{"$blob":"ab"}',
  '{"$new":1}',
  '[{"$new":1}]',
  '{"$num":"NaN","a":1}',
  '{"$array":null}',
  '{"$array":{"data":"AA==","shape":[1],"type":["uint8"]}}',
  '{"$array":{"data":"AA==","shape":[2],"type":"uint8"}}',
  '{"$array":{"data":"AB==","shape":[1],"type":"uint8"}}',
  '{"$array":{"data":"AQDA/w==","shape":[1],"type":"float32"}}',
  '{"a":1,"a":1}',
  '"\\ud800"',
  '1.0',
  '1e999',
  '0.10000000000000001',
])('a reader refuses %s', (text) => expect(isAccepted(text)).toBe(false))
