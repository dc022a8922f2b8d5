// Checks that each folder imports only what stands above it.
import { globSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'

const LAYERS = [
  'events',
  'seeds',
  'domain',
  'ledger',
  'projections',
  'recorder',
  'replayer',
  'index.ts',
  'experiments',
  'explorer',
  'cli',
]

const IMPORT = /(?:from|import)\s*\(?\s*'(\.[^']*|antelog)'/g

/** The imports in a source file that break the order. */
export function wrongImports(path: string, source: string): string[] {
  const [layer] = path.split(sep)
  return [...source.matchAll(IMPORT)].flatMap(([, specifier]) => {
    const [target] = specifier === 'antelog' ? ['index.ts'] : join(dirname(path), specifier!).split(sep)
    const rank = LAYERS.indexOf(target!)
    // The built-in studies see no more than a user's would.
    const isAllowed =
      layer === 'experiments'
        ? specifier === 'antelog' || target === layer
        : rank >= 0 && rank <= LAYERS.indexOf(layer!)
    return isAllowed ? [] : [`${path} may not import ${specifier}`]
  })
}

function sourcesOf(layer: string): string[] {
  return layer.endsWith('.ts') ? [layer] : globSync(`${layer}/**/*.{ts,tsx}`, { exclude: ['**/*.test.*'] })
}

if (process.argv[1]?.endsWith('layers.ts')) {
  const paths = LAYERS.flatMap(sourcesOf)
  const faults = paths.flatMap((path) => wrongImports(path, readFileSync(path, 'utf8')))
  console.log(faults.join('\n') || `The imports of ${paths.length} files are in order.`)
  process.exitCode = faults.length > 0 ? 1 : 0
}
