// The one HTML document, which the server sends and a report fills with its answers.

import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { builtFile } from '../ledger/built.ts'
import type { ReportFile } from './protocol.ts'

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#2f7395"><path d="M1 4h2v3h10V4h2v8h-2V9H3v3H1z"/><circle cx="8" cy="8" r="3"/></svg>',
)}`

/** No recorded text stands in the markup. Its policy allows its own script alone, and in a report, no request at all. */
export function documentOf(report?: ReportFile): string {
  const [script, style] = ['js', 'css'].map((kind) => readFileSync(builtFile(`explorer.${kind}`), 'utf8'))
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script!, 'base64')}'`,
    "style-src 'unsafe-inline'",
    'img-src data: blob:',
    `connect-src '${report ? 'none' : 'self'}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ]
  const data = report && JSON.stringify(report).replaceAll('<', '\\u003c')
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Antelog</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page draws a ledger with JavaScript. It loads nothing from the network.</noscript>
${data ? `<script type="application/json" id="report">${data}</script>` : ''}
<script type="module">${script}</script>
</body>
</html>
`
}
