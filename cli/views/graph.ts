// A lineage for Graphviz and Mermaid. Nodes are numbered, so that recorded text stands only inside escaped labels.
import { shorten } from '../../events/text.ts'
import type { Candidate } from '../../projections/lineage/family.ts'
import type { Lineage } from '../../projections/lineage/queries.ts'
import { oneLine } from '../output.ts'

interface Syntax {
  readonly head: readonly string[]
  readonly foot: readonly string[]
  node(key: string, label: readonly string[], isRejected: boolean, isIncumbent: boolean): string
  edge(from: string, to: string, isRollback: boolean): string
}

const LONGEST_REASON = 80

export function viewDot(lineage: Lineage): Iterable<string> {
  const escaped = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')
  return viewGraph(lineage, {
    head: ['digraph lineage {', '  node [shape=box]'],
    foot: ['}'],
    node: (key, label, isRejected, isIncumbent) =>
      `  ${key} [label="${label.map(escaped).join('\\n')}"${isRejected ? ', style=dashed' : ''}${isIncumbent ? ', penwidth=3' : ''}]`,
    edge: (from, to, isRollback) =>
      `  ${from} -> ${to}${isRollback ? ' [label="rollback", style=dotted, constraint=false]' : ''}`,
  })
}

export function viewMermaid(lineage: Lineage): Iterable<string> {
  const escaped = (text: string): string =>
    text.replace(/[^\p{L}\p{N} /@.,-]/gu, (sign) => `#${sign.codePointAt(0)};`)
  return viewGraph(lineage, {
    head: ['flowchart TD', '  classDef rejected stroke-dasharray:4', '  classDef incumbent stroke-width:3px'],
    foot: [],
    node: (key, label, isRejected, isIncumbent) =>
      `  ${key}["${label.map(escaped).join('<br>')}"]${isIncumbent ? ':::incumbent' : isRejected ? ':::rejected' : ''}`,
    edge: (from, to, isRollback) => `  ${from} ${isRollback ? '-. rollback .->' : '-->'} ${to}`,
  })
}

function* viewGraph({ candidates, rollbacks, incumbents }: Lineage, syntax: Syntax): Generator<string> {
  const keys = new Map<string | null, string>(candidates.map(({ id }, index) => [id, `n${index}`]))
  const reigning = new Set(incumbents.map(({ id }) => id))
  yield* syntax.head
  for (const candidate of candidates) {
    const { id, parents, status } = candidate
    yield syntax.node(keys.get(id)!, labelOf(candidate), status === 'rejected', reigning.has(id))
    for (const parent of parents)
      if (keys.has(parent)) yield syntax.edge(keys.get(parent)!, keys.get(id)!, false)
  }
  for (const { from, to } of rollbacks)
    if (from !== to && keys.has(from) && keys.has(to)) yield syntax.edge(keys.get(from)!, keys.get(to)!, true)
  yield* syntax.foot
}

function labelOf({ id, status, decisions }: Candidate): string[] {
  const reason = decisions.at(-1)?.reason
  return [id, status, ...(reason ? [shorten(reason, LONGEST_REASON)] : [])].map(oneLine)
}
