// The scrubber over a run's events, with play, and the events around the chosen one.
import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { describeLabels } from '../../../events/text.ts'
import type { RunView } from '../../queries/run.ts'
import { useEvents } from '../answers.ts'
import { EventList } from './event-list.tsx'
import { Loaded } from './loaded.tsx'

interface Props {
  readonly run: RunView
  readonly rev: number
  onMove(rev: number): void
}

const LISTED = 7
/** A step goes to the next receipt, if there is one this near. */
const STEP_REACH = 40
const SPEEDS = [2, 8, 30]

export function Timeline({ run, rev, onMove }: Props): JSX.Element {
  const { stream, worlds, marks } = run
  const last = run.events - 1
  const [isPlaying, setPlaying] = useState(false)
  const [speed, setSpeed] = useState(SPEEDS[1]!)
  const asked = useEvents(stream, rev - STEP_REACH, Math.min(last, rev + STEP_REACH))
  const receipts = (asked.value ?? []).filter(
    (row) => row.type === 'receipt' && Math.abs(row.rev - rev) <= STEP_REACH,
  )
  const next = receipts.find((row) => row.rev > rev)?.rev ?? Math.min(last, rev + 1)
  const previous = receipts.findLast((row) => row.rev < rev)?.rev ?? Math.max(0, rev - 1)
  const first = Math.max(0, Math.min(rev - (LISTED >> 1), last + 1 - LISTED))

  useEffect(() => {
    if (rev === last) setPlaying(false)
    const timer = isPlaying ? setTimeout(() => onMove(next), 1000 / speed) : undefined
    return () => clearTimeout(timer)
  }, [isPlaying, rev, next, last, speed])

  function togglePlay(): void {
    if (rev === last) onMove(0)
    setPlaying(!isPlaying)
  }

  return (
    <div class="timeline">
      <div class="scrubber">
        <div class="ticks" aria-hidden="true">
          {marks.map(({ rev, type }) => (
            <i key={rev} class={type} title={`${type} @${rev}`} style={{ left: `${(100 * rev) / last}%` }} />
          ))}
        </div>
        <input
          type="range"
          aria-label="Event"
          min={0}
          max={last}
          value={rev}
          onInput={({ currentTarget }) => onMove(currentTarget.valueAsNumber)}
        />
      </div>
      <div class="controls">
        <button type="button" class="primary play" onClick={togglePlay}>
          {isPlaying ? 'Pause' : 'Play'}
        </button>
        <button type="button" onClick={() => onMove(previous)}>
          Back
        </button>
        <button type="button" onClick={() => onMove(next)}>
          Step
        </button>
        <select
          aria-label="Speed"
          value={speed}
          onChange={({ currentTarget }) => setSpeed(Number(currentTarget.value))}
        >
          {SPEEDS.map((option) => (
            <option key={option} value={option}>
              {option} steps a second
            </option>
          ))}
        </select>
        {worlds.length > 1 && (
          <select
            aria-label="Episode"
            value={worlds[worldAt(run, rev)]!.rev}
            onChange={({ currentTarget }) => onMove(Number(currentTarget.value))}
          >
            {worlds.map((world, index) => (
              <option key={world.rev} value={world.rev}>
                {describeLabels(world.labels) || `world ${index + 1}`}
              </option>
            ))}
          </select>
        )}
        <span class="note place">
          Event @{rev} of @{last}
        </span>
      </div>
      <Loaded asked={asked}>
        {(rows) => (
          <EventList
            stream={stream}
            marked={rev}
            rows={rows.filter((row) => row.rev >= first && row.rev < first + LISTED)}
          />
        )}
      </Loaded>
    </div>
  )
}

/** The number of the last world opened by `rev`, or else of the first. */
export function worldAt({ worlds }: RunView, rev: number): number {
  return Math.max(
    0,
    worlds.findLastIndex((world) => world.rev <= rev),
  )
}
