const HIDDEN = '***'

const URL_CREDENTIALS = /([a-z][a-z0-9+.-]{0,30}:\/\/)[^\s/?#]*@/gi
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/
const SECRET_PARAMETER =
  /([?&;][\w.-]{0,40}(?:password|passwd|pwd|secret|token|key|signature|sig)=)[^\s&#]*/gi

/** How a secret's name ends. So `--hf-token` and `apiKey` are secret, and `--max-tokens` and `--key-file` are not. */
const SECRET_NAME =
  '(?:password|passwd|passphrase|secret|token|credentials?|authorization|(?:api|access|secret|private|auth|license)[_-]?key|(?<=[_.-])(?:key|auth|pass|pat))'
const VALUE = `("[^"]*"|'[^']*'|[^\\s"'&,;]+)`
const SECRET_VARIABLE = new RegExp(`${SECRET_NAME}$`, 'i')
const SECRET_OPTION = new RegExp(`^--?[\\w.-]{0,60}${SECRET_NAME}$`, 'i')
const ASSIGNMENT = new RegExp(`(${SECRET_NAME}(?:=|["']\\s{0,2}:\\s{0,2}))${VALUE}`, 'gi')
const OPTION_OR_HEADER = new RegExp(
  `((?:^|\\s)--?[\\w.-]{0,60}${SECRET_NAME} +|${SECRET_NAME}: *(?:(?:Basic|Bearer|Token) )?)${VALUE}`,
  'gi',
)
const USER_AND_PASSWORD = /((?:^|\s)(?:-u|--user)[ =][^\s:]{1,100}:)\S+/g
const BEARER = /(\bBearer )[\w.~+/=-]{8,}/g
/** The prefixes that well-known services give their tokens. */
const KNOWN_TOKEN =
  /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|hf_|xox[abprs]-|AKIA|AIza|eyJ)(?=[\w.-]{0,200}[A-Z\d])[\w.-]{16,}/g

/** A shorter value would also match ordinary words and numbers. */
const SHORTEST_SECRET = 8

/** Text without the credentials that its form shows, nor those that this process was given. */
export function redact(text: string): string {
  return ownSecrets()
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(URL_CREDENTIALS, `$1${HIDDEN}@`)
    .replace(SECRET_PARAMETER, `$1${HIDDEN}`)
    .replace(ASSIGNMENT, `$1${HIDDEN}`)
    .replace(BEARER, `$1${HIDDEN}`)
    .replace(KNOWN_TOKEN, HIDDEN)
}

/** The same for a command line, where a secret also follows its option, or lies in a shell's script. */
export function redactArguments(args: readonly string[]): string[] {
  return args.map((arg, at) => {
    const before = args[at - 1] ?? ''
    if (SECRET_OPTION.test(before) && !arg.startsWith('--')) return HIDDEN
    if (/^(-u|--user)$/.test(before)) return redact(arg).replace(/:.+/s, `:${HIDDEN}`)
    const [, name] = /^([\w.-]+)=/.exec(arg) ?? []
    if (name && SECRET_VARIABLE.test(name) && arg.startsWith('-')) return `${name}=${HIDDEN}`
    return redact(arg).replace(OPTION_OR_HEADER, `$1${HIDDEN}`).replace(USER_AND_PASSWORD, `$1${HIDDEN}`)
  })
}

export function holdsSecret(args: readonly string[]): boolean {
  return redactArguments(args).some((arg, at) => arg !== args[at])
}

export function redactVariable(name: string, value: string): string {
  return SECRET_VARIABLE.test(name) ? HIDDEN : redact(value)
}

/** The secrets in this process's variables and arguments, the longest first. */
function ownSecrets(): string[] {
  const given = [
    ...Object.entries(process.env),
    ...process.argv.map((arg, at): [string, string] => {
      const [, name, value] = /^([\w.-]+)=(.*)$/s.exec(arg) ?? []
      const before = process.argv[at - 1] ?? ''
      return name ? [name, value!] : [SECRET_OPTION.test(before) && !arg.startsWith('--') ? before : '', arg]
    }),
  ]
  return given
    .map(([name, value = '']) => (SECRET_VARIABLE.test(name) ? value : (URL_PASSWORD.exec(value)?.[1] ?? '')))
    .filter((secret) => secret.length >= SHORTEST_SECRET && !/^[a-z]{1,12}$/.test(secret))
    .sort((a, b) => b.length - a.length)
}
