/** A file in dist/. This one lies one folder below the root, as the bundles do, so the path holds from both. */
export function builtFile(name: string): URL {
  return new URL(`../dist/${name}`, import.meta.url)
}
