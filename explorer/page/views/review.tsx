import type { JSX } from 'preact'
import { counted } from '../../../events/numbers.ts'
import { TOKEN_MISSING } from '../../protocol.ts'
import { useAnswer } from '../answers.ts'
import { askText, takeToken } from '../ask.ts'
import { download } from '../download.ts'
import { Heading, Section } from '../parts/layout.tsx'
import { shortName } from '../parts/links.tsx'
import { Loaded, Problem } from '../parts/loaded.tsx'
import { Table } from '../parts/table.tsx'
import { IS_REPORT } from '../report-file.ts'
import { hrefOf, type Params } from '../route.ts'
import { CHOICE_LABELS, PairReview } from './review-pair.tsx'
import { PhotoImport } from './review-photo.tsx'

const STATES = { open: 'waits for its rating', revealed: 'revealed', lost: 'cannot be revealed here' }

export function ReviewView({ name }: Params): JSX.Element {
  if (IS_REPORT)
    return <Problem message={'a report records nothing. The photo review is part of "antelog ui"'} />
  const hasToken = takeToken() !== null
  return (
    <>
      <Heading over="Photo review" title="Which edit is better?">
        <p>
          Two strategies each try to make a selection warmer and leave the rest alone. Their order is random
          and sealed first, and you learn which is which only once your rating is recorded.
        </p>
      </Heading>
      {!hasToken && <Problem message={TOKEN_MISSING} />}
      {name ? <PairReview stream={name} /> : hasToken && <PhotoImport />}
      <Loaded asked={useAnswer('reviews')}>
        {(reviews) =>
          reviews.length > 0 && (
            <Section title={`${counted(reviews.length, 'pair')} in this ledger`}>
              <Table
                head={['Pair', 'State', 'Intended change', 'Outside preservation']}
                rows={reviews.map(({ stream, state, ratings }) => [
                  <a href={hrefOf('review', { name: stream })}>{shortName(stream)}</a>,
                  STATES[state],
                  ...[ratings?.intendedChange, ratings?.outsidePreservation].map((choice) =>
                    choice ? CHOICE_LABELS[choice] : 'unrated',
                  ),
                ])}
              />
              <button
                type="button"
                onClick={async () => download('reviews.json', await askText('reviewExport'))}
              >
                Save all as JSON
              </button>
            </Section>
          )
        }
      </Loaded>
    </>
  )
}
