// A replay runs in a copy of the project, but an absolute path in a script still leads to the real file.
import { readFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { isFile, Project, pathInArgument, statOf } from './project.ts'

/** A larger file is data, and no script or configuration. */
const SCRIPT_BYTES = 1024 * 1024

const HOME = /^(~|\$HOME|\$\{HOME\})/
const QUOTED = /(?<=["'`])(?:~|\$HOME|\$\{HOME\})?\/[^"'`\n]*/g
const BARE = /(?<=^|[\s"'`=<>(,[])(?:~|\$HOME|\$\{HOME\})?\/[^\s"'`<>(),;&|\]]*/g
/** Where the rest of a path is filled in, as in `/runs/{seed}.csv`. */
const PLACEHOLDER = /[{$%*].*/

/** The absolute paths spelled out in these files, or inside an argument such as the script of `sh -c`. */
export function fixedPathsIn(args: readonly string[], files: readonly string[]): string[] {
  const inArguments = args.flatMap((arg) => spelledIn(arg).filter((path) => path !== pathInArgument(arg)))
  const inFiles = files.flatMap((file) => spelledIn(readScript(file)))
  const paths = new Set([...inArguments, ...inFiles].map(expand))
  return [...paths].filter((path) => !isShared(path))
}

function readScript(path: string): string {
  const text = isFile(path) && statOf(path)!.size <= SCRIPT_BYTES ? readFileSync(path, 'utf8') : ''
  return text.includes('\0') ? '' : text
}

function spelledIn(text: string): string[] {
  return [QUOTED, BARE].flatMap((pattern) => text.match(pattern) ?? [])
}

/** A path with a placeholder stands for the folder before it. */
function expand(spelled: string): string {
  const rest = spelled.replace(HOME, '')
  const known = PLACEHOLDER.test(rest) ? dirname(rest.replace(PLACEHOLDER, '_')) : rest
  return resolve(HOME.test(spelled) ? join(homedir(), known) : known)
}

/** Other programs write there all the time, so a change says nothing of the command. */
function isShared(path: string): boolean {
  return [homedir(), tmpdir(), '/tmp'].some((folder) => new Project(path).holds(folder))
}
