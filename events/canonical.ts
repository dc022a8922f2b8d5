import { LIMITS } from './limits.ts'

/** A tag's body stands up to three levels below the deepest value: `{"$array":{"shape":[…]}}`. */
const DEEPEST_JSON = LIMITS.nesting + 3

/** Whether `text`, which parsed as `json`, is that JSON's one RFC 8785 spelling, within the nesting limit. */
export function isCanonical(text: string, json: unknown): boolean {
  const order = keyOrderIn(json, 0)
  if (order === 'invalid') return false
  return text === (order === 'sorted' ? JSON.stringify(json) : canonicalize(json))
}

/** RFC 8785 for plain JSON, with no tags added. */
export function canonicalize(json: unknown): string {
  if (typeof json !== 'object' || json === null) return JSON.stringify(json)
  if (Array.isArray(json)) return `[${json.map(canonicalize).join(',')}]`
  const fields = Object.entries(json).sort(([a], [b]) => (a < b ? -1 : 1))
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${canonicalize(field)}`).join(',')}}`
}

/** JavaScript lists keys such as "2" and "10" by their number, so `unsorted` is not yet a fault. */
function keyOrderIn(json: unknown, depth: number): 'sorted' | 'unsorted' | 'invalid' {
  if (typeof json === 'string') return json.isWellFormed() ? 'sorted' : 'invalid'
  if (typeof json !== 'object' || json === null) return 'sorted'
  if (depth >= DEEPEST_JSON) return 'invalid'
  let order: 'sorted' | 'unsorted' = 'sorted'
  if (Array.isArray(json)) {
    for (const element of json) {
      const inner = keyOrderIn(element, depth + 1)
      if (inner === 'invalid') return inner
      if (inner === 'unsorted') order = inner
    }
    return order
  }
  let previous = ''
  for (const key in json) {
    const inner = keyOrderIn((json as Record<string, unknown>)[key], depth + 1)
    if (inner === 'invalid' || !key.isWellFormed()) return 'invalid'
    if (inner === 'unsorted' || key < previous) order = 'unsorted'
    previous = key
  }
  return order
}
