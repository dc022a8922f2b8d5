import type { Policy } from './policy.ts'

const SIGNIFICANT_DIGITS = 12
const FNV_OFFSET_BASIS = 0x811c9dc5
const FNV_PRIME = 0x01000193

/** A short label that groups policies which differ only in their last bits. It is never a policy's identity. */
export function fingerprint(policy: Policy): string {
  const text = JSON.stringify(policy, (_, value: unknown) =>
    typeof value === 'number' ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value,
  )
  return `p${SIGNIFICANT_DIGITS}-${fnv1a32(text)}`
}

/** FNV-1a of ASCII text, as 8 hex digits. */
export function fnv1a32(text: string): string {
  let hash = FNV_OFFSET_BASIS
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME)
  return (hash >>> 0).toString(16).padStart(8, '0')
}
