/** The seeds of a world that a study's started runs have met, each with the position of its first use. */
export interface SeedUse {
  readonly study: string
  readonly world: string
  readonly firstUsed: ReadonlyMap<string, number>
}

export interface Exposure {
  readonly label: 'first use' | 'replication' | 'no held-out seeds'
  /** Other studies that met held-out seeds of this one before it did. */
  readonly earlier: readonly { readonly study: string; readonly seeds: readonly string[] }[]
}

/** A seed is exposed once a run on it has started, whether or not that run or its study ever finished. */
export function exposureOf(own: SeedUse, heldOut: readonly string[], others: readonly SeedUse[]): Exposure {
  const earlier = others
    .filter(({ study, world }) => study !== own.study && world === own.world)
    .map(({ study, firstUsed }) => ({
      study,
      seeds: heldOut.filter(
        (seed) => (firstUsed.get(seed) ?? Infinity) < (own.firstUsed.get(seed) ?? Infinity),
      ),
    }))
    .filter(({ seeds }) => seeds.length > 0)
  return { label: earlier.length > 0 ? 'replication' : 'first use', earlier }
}
