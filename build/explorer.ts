import { build, type Metafile } from 'esbuild'

/** The explorer's page as one script and one style sheet, which the server and each report put inline. */
export async function buildExplorer(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: [
      { in: 'explorer/page/main.tsx', out: 'explorer' },
      { in: 'explorer/page/styles/index.css', out: 'explorer' },
    ],
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'browser',
    target: 'es2023',
    minify: true,
    // A report travels without the package's notices, so the libraries' own stay in it.
    legalComments: 'eof',
    banner: {
      js: "// Antelog's explorer (MIT). It holds Preact, dagre, three.js and noble (MIT), and Observable Plot and D3 (ISC).",
    },
    metafile: true,
    logLevel: 'warning',
  })
  return metafile
}
