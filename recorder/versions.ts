import { readFileSync } from 'node:fs'

export function antelogVersion(): string {
  return JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version
}

/** What could make the same code give other bits. It names no machine and no person. */
export function hostVersions(): Record<string, string> {
  return {
    antelog: antelogVersion(),
    node: process.versions.node,
    platform: process.platform,
    arch: process.arch,
  }
}
