import type { ComponentChildren, JSX } from 'preact'
import { formatCount } from '../../../events/numbers.ts'
import { hrefWith } from '../route.ts'

interface TableProps {
  readonly caption?: ComponentChildren
  readonly head: readonly ComponentChildren[]
  readonly rows: readonly (readonly ComponentChildren[])[]
  /** The columns from this one on are set to the right. */
  readonly firstNumeric?: number
}

const MOST_ROWS = 1000

export function Table({ caption, head, rows, firstNumeric = head.length }: TableProps): JSX.Element {
  const classOf = (column: number): string | undefined => (column >= firstNumeric ? 'number' : undefined)
  return (
    <figure class="table">
      {caption && <figcaption>{caption}</figcaption>}
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {head.map((cell, column) => (
                <th key={column} scope="col" class={classOf(column)}>
                  {cell}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column} class={classOf(column)}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > MOST_ROWS && (
        <p class="note">{formatCount(rows.length - MOST_ROWS)} more rows are not shown.</p>
      )}
    </figure>
  )
}

export function Pager({ page, pages }: { page: number; pages: number }): JSX.Element | null {
  const to = (target: number): string => hrefWith({ page: target, select: undefined })
  return pages < 2 ? null : (
    <nav class="pager" aria-label="Pages">
      {page > 0 && <a href={to(0)}>First</a>}
      {page > 0 && <a href={to(page - 1)}>Previous</a>}
      <span>
        Page {formatCount(page + 1)} of {formatCount(pages)}
      </span>
      {page + 1 < pages && <a href={to(page + 1)}>Next</a>}
      {page + 1 < pages && <a href={to(pages - 1)}>Last</a>}
    </nav>
  )
}
