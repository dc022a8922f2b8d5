// Finds the checks of `verify` and `replay` in a source file, from the places where they report a fault.
import { parseAst } from 'vitest/node'

/** Where checks are looked for. `diagnose.ts` only words a fault that another check has found. */
export const SOURCES =
  /^(events\/(check-data|check-type|decode)|domain\/[\w-]+|ledger\/(?!diagnose|damage|copier|writer|bundle)[\w-]+|ledger\/(stores\/segments|receipts\/check)|projections\/study|recorder\/(journal|divergence)|replayer\/(?!copy|serve|project-copy)[\w-]+)\.ts$/

/** How a fault is reported: by code that begins so, in a function of such a name. */
const REPORTS: readonly [code: RegExp, within?: RegExp][] = [
  [/^(damageAt|breachAt|damaged|diagnose|errorOfFault|refuted|broken|fault|unknownFormat|malformed)\(/],
  [/^(refuse\(RULE|E\.left\(\{ rule|(AFTER_FINISH|LACKS_INPUT)$)/],
  [/^new AntelogError\(\s*'(damaged|rule-broken|unknown-format)'/],
  [/^new (Antelog)?Error\(/, /^(read|checkTrusted|openToken|addTimestamp)$/],
  [/^\{ kind: 'timestamp'/],
  [/^\{\s*(rule: \d|kind: '[\w ]+',\s+message)/],
  [/^["'`]/, /^(check(Seeds|Attestation|Run|Commitment|Revelation)?|takeInKey)$/],
  [/^undefined$/, /^sealedTree$/],
  [/^(this\.(diverge|compareLoosely)\(|'diverged'$)/, /^(end|append|compareLoosely|replay\w+)$/],
  [/^\{\s*(type|field)\b/, /^(mismatchOf|differences)$/],
]

/** A call that is a check as a whole: it throws, or returns a refusal. */
const CHECKING_CALL =
  /^(\w+\.)?(check[A-Z]\w*|compareCheckpoint|startRun)\(|^(blobs|rules|referees)\.visit\(|^this\.data\.check\(/
const FUNCTION = /^(FunctionDeclaration|MethodDefinition)$/

export interface Check {
  readonly start: number
  readonly end: number
  /** The value at which a condition finds a fault, or that it is a call. */
  readonly kind: boolean | 'call'
}

export function findChecks(source: string): Check[] {
  const nodes: any[] = []
  const parents = new Map<any, any>()
  const collect = (node, parent) => {
    nodes.push(node)
    parents.set(node, parent)
    for (const child of Object.values<any>(node).flat()) if (child?.type) collect(child, node)
  }
  collect(parseAst(source, { lang: 'ts' }), undefined)
  const textOf = ({ start, end }) => source.slice(start, end)
  const isInside = (node, outer) => outer.start <= node.start && node.end <= outer.end
  const functionOf = (node) => (!node || FUNCTION.test(node.type) ? node : functionOf(parents.get(node)))
  const nameOf = (node) => (node?.id ?? node?.key)?.name ?? ''
  const isResult = (node) => {
    const parent = parents.get(node)
    if (parent.type === 'ConditionalExpression') return parent.test !== node
    return /^(Return|Throw|Expression)Statement|Yield|CallExpression/.test(parent.type)
  }
  const reports = nodes.filter(
    (node) =>
      /Expression$|Literal$|^Identifier$/.test(node.type) &&
      isResult(node) &&
      (parents.get(node).type !== 'CallExpression' || !/Literal$/.test(node.type)) &&
      REPORTS.some(
        ([code, within = /./]) => code.test(textOf(node)) && within.test(nameOf(functionOf(node))),
      ),
  )

  /** The condition that leads to `node`: one around it, or an early exit just before it. */
  const guardOf = (node): Check[] => {
    const parent = parents.get(node)
    if (!parent || /Function|CatchClause/.test(parent.type)) return []
    if (/^(IfStatement|ConditionalExpression)$/.test(parent.type) && parent.test !== node)
      return split(parent.test, parent.consequent === node)
    const before = parent.type === 'BlockStatement' ? parent.body.slice(0, parent.body.indexOf(node)) : []
    const exit = before.findLast(
      ({ type }) => type !== 'VariableDeclaration' && type !== 'ExpressionStatement',
    )
    const isExit = /^(Return|Continue)Statement$/.test(exit?.consequent?.type)
    return isExit && !reports.some((report) => isInside(report, exit))
      ? split(exit.test, false)
      : guardOf(parent)
  }

  /** Each part of a condition that can find the fault by itself, through the file's own `is…` names. */
  const split = (node, kind: boolean): Check[] => {
    if (node.type === 'ParenthesizedExpression') return split(node.expression, kind)
    if (!kind && node.callee?.property?.name === 'some') return split(node.arguments[0].body, kind)
    if (node.operator === '!') return split(node.argument, !kind)
    if (node.operator === '||' || node.operator === '&&') {
      const sides = [split(node.left, kind), split(node.right, kind)]
      const parts = node.operator === (kind ? '||' : '&&') ? sides : sides.filter((side) => side.length > 1)
      if (parts.length > 0) return parts.flat()
    }
    const name = /^(?:this\.)?(is[A-Z]\w*)(\(.*\))?$/s.exec(textOf(node))?.[1]
    const meant = name && nodes.find((one) => nameOf(one) === name && (one.init || FUNCTION.test(one.type)))
    const results = meant ? (meant.init ? [meant.init] : returnsOf(meant)) : []
    const parts = results.flatMap((result) =>
      typeof result.value !== 'boolean' ? split(result, kind) : result.value === kind ? guardOf(result) : [],
    )
    return parts.length > 1 ? parts : [{ start: node.start, end: node.end, kind }]
  }
  const returnsOf = (owner) =>
    nodes.flatMap((node) =>
      node.type === 'ReturnStatement' && functionOf(node) === owner ? [node.argument] : [],
    )

  const calls = nodes
    .filter((node) => node.type === 'CallExpression' && CHECKING_CALL.test(textOf(node)))
    .filter((node) => parents.get(node).type === 'ExpressionStatement' || isRuling(node))
    .map(({ start, end }): Check => ({ start, end, kind: 'call' }))
  function isRuling(node): boolean {
    const isPassedOn = /^(enforce|both)$/.test(parents.get(node).callee?.name)
    return isPassedOn || /^: Ruling/.test(textOf(functionOf(node)?.returnType ?? { start: 0, end: 0 }))
  }
  const all = [...reports.flatMap(guardOf), ...calls]
  return [...new Map(all.map((check) => [`${check.start}-${check.end}`, check])).values()].sort(
    (a, b) => a.start - b.start || b.end - a.end,
  )
}

/** Puts each check behind its switch, and keeps every line in its place. */
export function addSwitches(source: string, checks: readonly Check[], firstId: number, from: string): string {
  const marks = checks.flatMap(({ start, end, kind }, at) => [
    {
      at: start,
      text: kind === 'call' ? `switchedCall(${firstId + at}, () => ` : `switched(${firstId + at}, ${kind}, `,
    },
    { at: end, text: ')' },
  ])
  const switched = marks
    .sort((a, b) => a.at - b.at)
    .reduceRight((text, mark) => text.slice(0, mark.at) + mark.text + text.slice(mark.at), source)
  return `${switched}import { switched, switchedCall } from '${from}'\n`
}
