// Where each candidate stands. Descent runs from left to right, and rejected dead ends hang below their parent's line.
import { Graph, layout } from '@dagrejs/dagre'
import type { Candidate } from '../../../projections/lineage/family.ts'

export interface Place {
  readonly x: number
  readonly y: number
}

export interface Layout {
  readonly places: ReadonlyMap<string, Place>
  /** The distance from one generation to the next. */
  readonly column: number
  readonly width: number
  readonly height: number
}

const COLUMN = 46
/** A short graph is stretched towards this width. */
const ROOMY_WIDTH = 640
const MOST_STRETCH = 3
const DROP = 46

export function layOut(candidates: readonly Candidate[]): Layout {
  const fertile = new Set(candidates.flatMap(({ parents }) => parents))
  const isDeadEnd = ({ id, status, parents }: Candidate): boolean =>
    status === 'rejected' && parents.length === 1 && !fertile.has(id)
  const deadEnds = Map.groupBy(candidates.filter(isDeadEnd), ({ parents }) => parents[0]!)
  const others = candidates.filter((candidate) => !isDeadEnd(candidate))
  const continued = new Set(others.flatMap(({ parents }) => parents))

  // The library keeps nodes in plain objects, so it gets numbers and no recorded name.
  const ids = new Set(candidates.flatMap((one) => (isDeadEnd(one) ? one.parents : [...one.parents, one.id])))
  const keys = new Map([...ids].map((id, index) => [id, `${index}`]))
  const gap = deadEnds.size > 0 ? 2 * DROP + 14 : DROP + 10
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: gap, edgesep: gap, ranksep: COLUMN })
  const addNode = (key: string): unknown => graph.setNode(key, { width: 0.01, height: 0.01 })
  // A parent's line is long enough for its dead ends.
  const extend = (parent: string, key: string): unknown =>
    graph.setEdge(keys.get(parent)!, key, { minlen: 1 + (deadEnds.get(parent)?.length ?? 0) })
  for (const key of keys.values()) addNode(key)
  for (const { id, parents } of others) for (const parent of parents) extend(parent, keys.get(id)!)
  for (const parent of deadEnds.keys()) {
    if (continued.has(parent)) continue
    addNode(`end ${keys.get(parent)}`)
    extend(parent, `end ${keys.get(parent)}`)
  }
  layout(graph)

  const all = [...new Set(candidates.flatMap(({ id, parents }) => [...parents, id]))]
  const places = new Map(all.map((id): [string, Place] => [id, graph.node(keys.get(id) ?? '')]))
  for (const [parent, ends] of deadEnds) {
    const { x, y } = places.get(parent)!
    for (const [index, { id }] of ends.entries()) places.set(id, { x: x + COLUMN * (index + 1), y: y + DROP })
  }
  const most = (axis: keyof Place): number => Math.max(1, ...[...places.values()].map((place) => place[axis]))
  const stretch = Math.max(1, Math.min(MOST_STRETCH, ROOMY_WIDTH / most('x')))
  return {
    places: new Map([...places].map(([id, { x, y }]) => [id, { x: x * stretch, y }])),
    column: COLUMN * stretch,
    width: most('x') * stretch,
    height: most('y'),
  }
}
