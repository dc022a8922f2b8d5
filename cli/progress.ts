import { SingleBar } from 'cli-progress'
import type { Progress } from '../ledger/threads.ts'
import { oneLine } from './output.ts'

/** Shows a bar on standard error while `work` runs, where that is a terminal. */
export async function withProgress<Result>(
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: '{task} {bar} {value}/{total}',
    barCompleteChar: '━',
    barIncompleteChar: '·',
    barsize: 30,
    clearOnComplete: true,
    // Cut long lines rather than switch the terminal's wrapping off, which Ctrl-C would leave so.
    linewrap: true,
  })
  let shown: string | undefined
  try {
    return await work(({ task, done, total }) => {
      if (task === shown) return bar.update(done)
      bar.stop()
      bar.start(total, done, { task: oneLine(task) })
      shown = task
    })
  } finally {
    bar.stop()
  }
}
