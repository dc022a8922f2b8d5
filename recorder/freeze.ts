import { scheduleRuns } from '../domain/schedule.ts'
import { NO_HASH } from '../events/hash.ts'
import { studyStream, versionName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import { Drafter } from '../ledger/draft.ts'
import type { LedgerWriter } from '../ledger/writer.ts'

/** Records `frozen` as the study's next version, unless a version is already just that. */
export function freezeStudy(
  writer: LedgerWriter,
  frozen: DataOf<'study.frozen'>,
): { id: string; isNew: boolean } {
  let [id, isNew] = ['', false]
  writer.commit(({ freezes, streams }) => {
    for (let version = 1; ; version++) {
      id = versionName(frozen.plan.name, version)
      const draft = new Drafter(studyStream(id), 0, NO_HASH)
        .record({ type: 'study.frozen', data: frozen })
        .take()
      isNew = !freezes.has(draft.hash)
      if (!isNew) return {}
      // An exploratory run may have taken the name of one of this version's runs.
      const isFree =
        !streams.has(draft.stream) &&
        scheduleRuns(frozen.plan, id).every(({ stream }) => !streams.has(stream))
      if (isFree) return { drafts: [draft] }
    }
  })
  return { id, isNew }
}
