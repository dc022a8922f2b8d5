import { createRandom } from 'antelog'
import { describe, expect, test } from 'vitest'
import { STRATEGIES } from './alignment.ts'
import { changedPatch, paint, withPatch } from './image.ts'
import { drawScene } from './procedural-scene.ts'
import { cropAround, middleOf, parseSelection } from './selection.ts'
import { declareTask, measure } from './task.ts'

describe('images', () => {
  const before = paint({ width: 6, height: 5 }, (x, y) => x + y)

  test('a patch is the smallest rectangle that turns one image into the other', () => {
    const after = paint(before, (x, y) => ((x === 1 && y === 3) || (x === 4 && y === 2) ? 300 : x + y))
    const patch = changedPatch(before, after)
    expect(patch).toMatchObject({ x: 1, y: 2, width: 4, height: 2 })
    expect(withPatch(before, patch)).toEqual(after)
    expect(withPatch(before, changedPatch(before, before))).toEqual(before)
  })

  test('doing nothing misses the whole target, and a change outside counts as outside', () => {
    const task = declareTask(drawScene(createRandom(1)))
    expect(measure(task, task.original)).toEqual({ targetError: 1, outsideError: 0 })
    const stained = withPatch(task.target, { x: 0, y: 0, ...paint({ width: 4, height: 4 }, () => 255) })
    expect(measure(task, stained).targetError).toBe(0)
    expect(measure(task, stained).outsideError).toBeGreaterThan(0.06)
  })
})

describe('the searches', () => {
  function search(strategy, best) {
    const strides: number[] = []
    const modelAt = (stride) => ({
      solve: () => [0, 0],
      predict({ x, y }) {
        strides.push(stride)
        return { targetError: Math.abs(x - best.x) + Math.abs(y - best.y), outsideError: 0 }
      },
    })
    return { ...STRATEGIES[strategy](modelAt), strides }
  }

  test('coarse stops where the control already fits', () => {
    expect(search('coarse', { x: 0, y: 0 })).toEqual({ position: { x: 0, y: 0 }, positions: 0, strides: [1] })
  })

  test('otherwise it tries 45 positions on every fourth pixel, then 18 on all', () => {
    const { position, positions, strides } = search('coarse', { x: -19, y: 11 })
    expect([position, positions]).toEqual([{ x: -19, y: 11 }, 63])
    expect(strides).toEqual([1, ...Array(45).fill(4), ...Array(18).fill(1)])
  })

  test('exhaustive reaches as far, and fixed predicts nothing', () => {
    expect(search('exhaustive', { x: -19, y: 11 })).toMatchObject({
      position: { x: -19, y: 11 },
      positions: 897,
    })
    expect(search('fixed', { x: 5, y: 5 })).toEqual({ position: { x: 0, y: 0 }, positions: 0, strides: [] })
  })
})

describe('selections', () => {
  const photo = { width: 4000, height: 3000 }

  test.each(['10,20,30,40', ' 10, 20, 30, 40 ', '10 20 30 40'])('%j is read', (text) => {
    expect(parseSelection(text)).toEqual({ x: 10, y: 20, width: 30, height: 40 })
  })

  test.each(['10,20,30', 'middle', '1.5,2,30,40', '1,2,-30,40'])('%j is refused', (text) => {
    expect(() => parseSelection(text)).toThrow('is not a rectangle')
  })

  test('a small selection keeps its pixels, and its crop stays inside the photograph', () => {
    expect(cropAround({ x: 3980, y: 0, width: 20, height: 10 }, photo)).toEqual({
      from: { x: 3872, y: 0, width: 128, height: 128 },
      width: 128,
      height: 128,
      selection: { x: 108, y: 0, width: 20, height: 10 },
    })
  })

  test('a large one is scaled down with its surroundings', () => {
    expect(cropAround(middleOf(photo), photo)).toEqual({
      from: { x: 500, y: 0, width: 3000, height: 3000 },
      width: 128,
      height: 128,
      selection: { x: 43, y: 43, width: 43, height: 43 },
    })
  })

  test('one that is outside or too thin is refused', () => {
    expect(() => cropAround({ x: 3990, y: 0, width: 11, height: 10 }, photo)).toThrow('4000 × 3000')
    expect(() => cropAround({ x: -1, y: 0, width: 11, height: 10 }, photo)).toThrow('outside')
    expect(() => cropAround({ x: 0, y: 0, width: 1000, height: 10 }, photo)).toThrow('at least 188 pixels')
  })
})
