import { describeDivergence } from '../../recorder/divergence.ts'
import { describeEnding } from '../../recorder/exec/child.ts'
import { listNames } from '../../replayer/command-gaps.ts'
import { type CommandRecord, readText } from '../../replayer/command-record.ts'
import type { CommandReplay } from '../../replayer/replay-command.ts'
import { counted, firstOf, indent, section, table } from './format.ts'

const MOST_LINES = 20

/** What `antelog exec` recorded of the command that is a run, or that started it. */
export function viewCommand({ stream, command, ended, runs, files, versions }: CommandRecord): string[][] {
  if (!command) return []
  const text = readText(command)
  const { git, folder } = command
  const pairs = (record: object = {}, between: string): string =>
    Object.entries(record)
      .map((pair) => pair.join(between))
      .join(', ')
  const hashes = (record: Readonly<Record<string, string>> = {}): string[] =>
    firstOf(table(Object.entries(record).map(([path, hash]) => [hash.slice(0, 12), path])), MOST_LINES)
  const facts = [
    [
      'command',
      text?.args.map((arg) => (/^[\w./:=@+-]+$/.test(arg) ? arg : JSON.stringify(arg))).join(' ') ??
        'withdrawn',
    ],
    ['folder', folder],
    ['variables', pairs(text?.variables, '=')],
    [
      'git',
      git ? `${git.commit ?? 'no commit'}, ${git.dirty ? 'dirty' : 'clean'}  ${text?.remote ?? ''}` : '',
    ],
    ['versions', pairs(versions, ' ')],
    ['end', ended ? describeEnding(ended.data) : 'not recorded'],
    ['text blob', command.text.hash!],
  ]
  return [
    section(`Command ${stream}`, table(facts.filter(([, fact]) => fact !== ''))),
    section(
      'Its runs',
      firstOf(
        runs.map((run) => run.stream),
        MOST_LINES,
      ),
    ),
    section('Its files', hashes(files)),
    section('Its output files', hashes(ended?.data.outputs)),
  ]
}

export function viewCommandReplay(replay: CommandReplay): string[] {
  const { study, verdict, events, actions, divergences, changes, command, incompleteRuns, leftOut } = replay
  const changed = section('changed since it was recorded:', firstOf(changes, MOST_LINES))
  const [first] = divergences
  if (first) {
    return section(`DIVERGED: replay of ${study}`, [
      ...describeDivergence(first).split('\n'),
      ...(first.error ? [`  because   ${first.error}`] : []),
      ...(changed.length > 0 ? changed : ['no recorded file, variable or version has changed']),
      ...(leftOut.length > 0
        ? [`it ran without what appeared during the recording: ${listNames(leftOut)}`]
        : []),
    ])
  }
  const ending =
    command?.exit !== undefined
      ? `, with ${counted(command.outputs, 'output file')} and exit status ${command.exit}`
      : ''
  const compared = `${counted(actions, 'step')} and ${counted(events, 'event')} compared${ending}`
  const notes = incompleteRuns > 0 ? ['the record ends early, so the replay stopped there'] : []
  if (verdict === 'nothing to replay')
    return section(`NOTHING TO REPLAY: ${study} recorded no step, metric or output file to compare`, [
      ...(command?.exit === undefined
        ? []
        : [`it exited with status ${command.exit} again, which says nothing of its results`]),
      'record it with "antelog exec --output <file>", or record its results in a run',
      ...notes,
      ...changed,
    ])
  return [`${verdict.toUpperCase()}: replay of ${study}: ${compared}`, ...indent([...notes, ...changed])]
}
