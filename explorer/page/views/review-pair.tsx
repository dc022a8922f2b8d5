// One masked pair: its pictures, the two questions, and after those, the reveal.
import type { JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { messageOf } from '../../../events/errors.ts'
import { formatNumber } from '../../../events/numbers.ts'
import type { Ratings, Reveal } from '../../../experiments/steering/review.ts'
import { declareTask } from '../../../experiments/steering/task.ts'
import type { ReviewView as Review } from '../../reviews.ts'
import { useAnswer } from '../answers.ts'
import { postReview } from '../ask.ts'
import { Facts, Section } from '../parts/layout.tsx'
import { RunLink } from '../parts/links.tsx'
import { Loaded, Problem } from '../parts/loaded.tsx'
import { imageOf, Picture } from '../parts/picture.tsx'
import { Table } from '../parts/table.tsx'
import { hrefOf } from '../route.ts'

export const CHOICE_LABELS = { A: 'A', B: 'B', equal: 'Equal', 'cannot-judge': 'Cannot judge' }

const QUESTIONS: Readonly<Record<keyof Ratings, string>> = {
  intendedChange: 'Which makes the intended change better?',
  outsidePreservation: 'Which preserves the outside better?',
}

const LOST =
  'This pair cannot be rated or revealed here. Its order was only in the memory of the server that started it, which was killed or is another one. It stays in the ledger as it is'

export function PairReview({ stream }: { stream: string }): JSX.Element {
  const [finished, setFinished] = useState<Review>()
  return (
    <Loaded asked={useAnswer('review', stream)}>
      {(review) => <Pair review={finished ?? review} onFinish={setFinished} />}
    </Loaded>
  )
}

function Pair({ review, onFinish }: { review: Review; onFinish(review: Review): void }): JSX.Element {
  const { stream, pair, state, reveal } = review
  const [original, a, b] = useMemo(() => [pair.original, pair.A, pair.B].map(imageOf), [pair])
  const { target } = useMemo(() => declareTask({ original: original!, selection: pair.selection }), [pair])
  const [error, setError] = useState<string>()
  const finish = (ratings: unknown): Promise<void> =>
    postReview('finish', { pair: stream }, JSON.stringify(ratings)).then(onFinish, (failure) =>
      setError(messageOf(failure)),
    )

  function rate(event: SubmitEvent): void {
    event.preventDefault()
    void finish(Object.fromEntries(new FormData(event.target as HTMLFormElement)))
  }

  return (
    <>
      <div class="pictures">
        <Picture image={original!} caption="Original, with the selection" selection={pair.selection} />
        <Picture image={target} caption="The intended change" />
        <Picture image={a!} caption="A" />
        <Picture image={b!} caption="B" />
      </div>
      {state === 'lost' && <Problem message={LOST} />}
      {state === 'open' && (
        <form onSubmit={rate}>
          {Object.entries(QUESTIONS).map(([name, question]) => (
            <fieldset key={name} class="controls">
              <legend>{question}</legend>
              {Object.entries(CHOICE_LABELS).map(([value, label]) => (
                <label key={value} class="button">
                  <input type="radio" name={name} value={value} required /> {label}
                </label>
              ))}
            </fieldset>
          ))}
          <div class="controls">
            <button type="submit" class="primary">
              Record and reveal
            </button>
            <button type="button" onClick={() => finish(null)}>
              Skip
            </button>
          </div>
        </form>
      )}
      {error && <Problem message={error} />}
      {reveal && <Revealed review={review} reveal={reveal} />}
      {state !== 'open' && (
        <a class="button" href={hrefOf('review')}>
          Start another pair
        </a>
      )}
    </>
  )
}

function Revealed({ review, reveal }: { review: Review; reveal: Reveal }): JSX.Element {
  return (
    <Section title="The reveal">
      <Table
        head={['Side', 'Strategy', 'Target error', 'Outside error', 'Commands', 'Predicted values']}
        firstNumeric={2}
        rows={(['A', 'B'] as const).map((side) => {
          const { strategy, targetError, outsideError, commands, predictedValues } = reveal[side]
          return [
            side,
            strategy,
            ...[targetError, outsideError, commands.length, predictedValues].map(formatNumber),
          ]
        })}
      />
      <Facts
        of={[
          ['Control', reveal.condition],
          [
            'Commitment',
            review.opensCommitment ? (
              'opened by this reveal'
            ) : (
              <span class="mark bad">not opened by this reveal</span>
            ),
          ],
          ['Recorded as', <RunLink name={review.stream} />],
        ]}
      />
    </Section>
  )
}
