import { describeDivergence } from '../../recorder/divergence.ts'
import type { Replay } from '../../replayer/replay.ts'
import { counted, firstOf, indent, section } from './format.ts'

const MOST_CHANGES = 20

export function viewCommandReplay(replay: Replay): string[] {
  const { study, verdict, events, actions, divergences, changes, command, incompleteRuns } = replay
  const changed = section('changed since it was recorded:', firstOf(changes, MOST_CHANGES))
  const [first] = divergences
  if (first) {
    return section(`DIVERGED: replay of ${study}`, [
      ...describeDivergence(first).split('\n'),
      ...(first.error ? [`  because   ${first.error}`] : []),
      ...(changed.length > 0 ? changed : ['no recorded file, variable or version has changed']),
    ])
  }
  const ending = command?.isEndCompared
    ? `, with ${counted(command.outputs, 'output file')} and the exit status`
    : ''
  const compared = `${counted(actions, 'step')} and ${counted(events, 'event')} compared${ending}`
  const notes = incompleteRuns > 0 ? ['the record ends early, so the replay stopped there'] : []
  return [`${verdict.toUpperCase()}: replay of ${study}: ${compared}`, ...indent([...notes, ...changed])]
}
