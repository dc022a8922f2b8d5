// Builds dist/: the library, the command and their workers, the kit that studies freeze, and the built-in studies.
import { chmodSync, globSync, rmSync } from 'node:fs'
import { build } from 'esbuild'
import { buildExplorer } from './explorer.ts'
import { writeNotices } from './notices.ts'
import { buildStudies } from './studies.ts'

const ENTRIES = {
  index: 'index.ts',
  antelog: 'cli/main.ts',
  receipt: 'ledger/receipts/index.ts',
  'run-worker': 'recorder/worker.ts',
  'driver-worker': 'ledger/stores/server/driver-worker.ts',
  'bulk-worker': 'ledger/bulk-worker.ts',
  'zip-lister': 'ledger/stores/bundle/lister.ts',
  'scan-worker': 'ledger/scan-worker.ts',
  'verify-worker': 'explorer/verify-worker.ts',
}

/** Native, or loaded only by those who need them. All else is bundled, which makes the command start sooner. */
const EXTERNAL = ['esbuild', 'fs-native-extensions', 'sharp', '@kurrent/kurrentdb-client']

const KIT_CREDIT =
  "// Antelog's kit (MIT): random streams and portable maths. It holds code of stdlib (Apache-2.0) and noble-hashes (MIT)."

// The types are built apart, since that is slow.
for (const path of globSync('dist/*', { exclude: ['dist/types'] })) rmSync(path, { recursive: true })

const common = {
  bundle: true,
  target: 'node26',
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
} as const

const program = await build({
  ...common,
  entryPoints: ENTRIES,
  outdir: 'dist',
  format: 'esm',
  platform: 'node',
  splitting: true,
  external: EXTERNAL,
  // Their ES modules can be pruned, and are called with no getter in between.
  alias: { 'fp-ts/lib': 'fp-ts/es6', 'io-ts': 'io-ts/es6/index.js' },
  // Bundled CommonJS libraries require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
})
chmodSync('dist/antelog.js', 0o755)

const kit = await build({
  ...common,
  entryPoints: ['recorder/kit.ts'],
  outfile: 'dist/kit.js',
  format: 'iife',
  globalName: 'kit',
  platform: 'node',
  minify: true,
  banner: { js: KIT_CREDIT },
})

const receipt = await build({
  ...common,
  entryPoints: [ENTRIES.receipt],
  outfile: 'dist/receipt.browser.js',
  format: 'esm',
  platform: 'browser',
  target: 'es2023',
  minify: true,
})

writeNotices([await buildExplorer(), receipt.metafile, program.metafile, kit.metafile])
await buildStudies()
