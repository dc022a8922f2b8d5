// The frame around every view.
import type { FunctionComponent, JSX } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { StatusContext, useLiveStatus } from './answers.ts'
import { Alarm, CheckBadge } from './parts/evidence.tsx'
import { Guarded, Problem } from './parts/loaded.tsx'
import { IS_REPORT } from './report-file.ts'
import { hrefOf, type Params, useRoute } from './route.ts'
import { CompareView } from './views/compare.tsx'
import { EventView } from './views/event.tsx'
import { FindView } from './views/find.tsx'
import { LedgerView } from './views/ledger.tsx'
import { LineageView } from './views/lineage.tsx'
import { ReceiptView } from './views/receipt.tsx'
import { ReviewView } from './views/review.tsx'
import { RunView } from './views/run.tsx'
import { SourcesView } from './views/sources.tsx'
import { StudyView } from './views/study.tsx'

const VIEWS = new Map<string, FunctionComponent<Params>>([
  ['', LedgerView],
  ['study', StudyView],
  ['sources', SourcesView],
  ['run', RunView],
  ['lineage', LineageView],
  ['event', EventView],
  ['compare', CompareView],
  ['receipt', ReceiptView],
  ['review', ReviewView],
  ['find', FindView],
])

const MENU = [
  ['', 'Ledger'],
  ['compare', 'Compare'],
  ['receipt', 'Check a receipt'],
  ...(IS_REPORT ? [] : [['review', 'Photo review']]),
]

export function App(): JSX.Element {
  const { view, params } = useRoute()
  const { value: status, error } = useLiveStatus()
  const View = VIEWS.get(view)
  // Other parameters move within a view, which then keeps its state, its scroll and the focus.
  const subject = JSON.stringify([view, params.name, params.figure, params.a, params.b])
  const main = useRef<HTMLElement>(null)
  useEffect(() => {
    scrollTo(0, 0)
    main.current?.focus({ preventScroll: true })
  }, [subject])
  return (
    <>
      <header class="masthead">
        <a class="brand" href={hrefOf('')}>
          Antelog
        </a>
        <nav aria-label="Views">
          {MENU.map(([target, label]) => (
            <a key={target} href={hrefOf(target!)} aria-current={target === view ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {status && <CheckBadge status={status} />}
        <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
          ◐
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {error && <Problem message={error} />}
        {status && (
          <StatusContext.Provider value={status}>
            <Alarm />
            <Guarded key={subject} what="this view">
              {View ? <View {...params} /> : <Problem message={`there is no view ${JSON.stringify(view)}`} />}
            </Guarded>
          </StatusContext.Provider>
        )}
      </main>
    </>
  )
}

function switchTheme(): void {
  const { style } = document.documentElement
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches
  style.colorScheme = isDark ? 'light' : 'dark'
}
