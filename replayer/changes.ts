type Versions = Readonly<Record<string, string>>

/** How the versions that a replay met differ from those of the record. */
export function changedVersions(recorded: readonly Versions[], here: Versions): string[] {
  const changes = recorded
    .flatMap((versions) => Object.entries(versions))
    .filter(([name, was]) => Object.hasOwn(here, name) && here[name] !== was)
    .map(([name, was]) => `${name} was ${was}, and is ${here[name]} here`)
  return [...new Set(changes)]
}
