import * as E from 'fp-ts/lib/Either.js'
import { describe, expect, it } from 'vitest'
import { datasetOf, evaluate, select } from './evaluate.ts'
import { parseChecked, parseExpression, parseSelector } from './parse.ts'

function run(arm: string, seed: string, score: number) {
  const episode = { labels: { arm, seed, episode: '0' }, values: new Map([['inner', 10 * score]]) }
  return { labels: { arm, seed }, values: new Map([['score', score]]), episodes: [episode] }
}

const dataset = datasetOf([
  run('a', '0', 1),
  run('a', '1', 2),
  run('b', '0', 4),
  run('b', '1', 7),
  run('c', '2', 0),
])

function inArm(arm: string, text: string) {
  const rows = select(dataset, dataset.rows, [{ label: 'arm', values: [arm], negated: false }])
  return evaluate(parseChecked(text), dataset, {}, rows)
}

describe('a counterpart', () => {
  it('pairs runs with a baseline that lies outside their group', () => {
    expect(inArm('b', 'min(score - score[arm:=a] by seed)')).toBe(3)
    expect(inArm('b', 'max(score - score[ arm := a ] by seed)')).toBe(5)
    expect(inArm('a', 'max(score - score[arm:=a])')).toBe(0)
  })

  it('pairs episodes', () => expect(inArm('b', 'max(inner - inner[arm:=a])')).toBe(50))

  it('is missing where a row has none', () => {
    expect(inArm('c', 'score[arm:=a]')).toBeNull()
    expect(evaluate(parseChecked('spent.actions[arm:=a]'), dataset)).toBeNull()
  })

  it('takes one label and one value, and is no selector', () => {
    expect(E.isLeft(parseExpression('score[arm:=a|b]'))).toBe(true)
    expect(E.isLeft(parseSelector('arm:=a'))).toBe(true)
  })
})
