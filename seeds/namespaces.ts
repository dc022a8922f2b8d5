/** The `count` whole numbers from `first`, such as the seeds of a namespace. */
export function range(count: number, first = 0): number[] {
  return Array.from({ length: count }, (_, index) => first + index)
}

export interface RepeatedSeed {
  readonly seed: string
  readonly namespace: string
  readonly index: number
  /** The namespace that listed it first, which may be the same. */
  readonly firstIn: string
}

/** Namespaces are disjoint, and list each seed once. */
export function findRepeatedSeed(
  namespaces: Readonly<Record<string, readonly string[]>>,
): RepeatedSeed | undefined {
  const owners = new Map<string, string>()
  for (const [namespace, seeds] of Object.entries(namespaces)) {
    for (const [index, seed] of seeds.entries()) {
      const firstIn = owners.get(seed)
      if (firstIn !== undefined) return { seed, namespace, index, firstIn }
      owners.set(seed, namespace)
    }
  }
  return undefined
}
