import { range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { generateRoom } from './rooms.ts'
import { isBeyondWall } from './routes.ts'

const recipe = { roomSeed: 0, wiring: 'near', paint: 'stable', obstacleDensity: 0.08 } as const
const roomsOf = (changes = {}) =>
  range(60).map((seed) => generateRoom(BigInt(seed), { ...recipe, ...changes }))
const distinct = (values: number[]) => [...new Set(values)].sort((one, other) => one - other)

describe('generated rooms', () => {
  it('vary in size, passages and reflection, with plates and crates on the starting side', () => {
    const rooms = roomsOf()
    expect(distinct(rooms.map(({ board }) => board.width))).toEqual([15, 17, 19])
    expect(distinct(rooms.map(({ board }) => board.tiles.length / board.width))).toEqual([11, 13])
    expect(distinct(rooms.map(({ board }) => board.gates.length))).toEqual([2, 3])
    expect(distinct(rooms.map(({ board, start }) => start.player % board.width))).toEqual([1, 13, 15, 17])
    for (const { board, start } of rooms)
      for (const cell of [start.player, ...start.crates, ...board.plates])
        expect(isBeyondWall(board, { player: cell, crates: [] })).toBe(false)
  })

  it('change only their paint when it is shuffled', () => {
    const unpainted = (room) => ({ ...room, board: { ...room.board, paints: [] } })
    const [stable, shuffled] = [roomsOf(), roomsOf({ paint: 'shuffled' })]
    expect(shuffled.map(unpainted)).toEqual(stable.map(unpainted))
    expect(shuffled).not.toEqual(stable)
  })

  it('change only their wiring when it is cyclic', () => {
    const near = roomsOf()
    for (const [index, { rules, ...rest }] of roomsOf({ wiring: 'cyclic' }).entries()) {
      expect({ ...rest, rules: { ...rules, wiring: range(rules.wiring.length) } }).toEqual(near[index])
      expect(rules.wiring.some((plate, gate) => plate === gate)).toBe(false)
    }
  })
})
