// A view's URL is `#/<view>?<parameters>`, which works from a file as it does from the server.
import { useEffect, useState } from 'preact/hooks'

export type Params = Readonly<Record<string, string | undefined>>

interface Route {
  readonly view: string
  readonly params: Params
}

export function hrefOf(
  view: string,
  params: Readonly<Record<string, string | number | undefined>> = {},
): string {
  const given = Object.entries(params).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, `${value}`]],
  )
  const query = `${new URLSearchParams(given)}`.replaceAll('%2F', '/').replaceAll('%40', '@')
  return `#/${view}${query && `?${query}`}`
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute)
  useEffect(() => addEventListener('hashchange', () => setRoute(currentRoute())), [])
  return route
}

/** This view's URL with some parameters changed. */
export function hrefWith(changes: Parameters<typeof hrefOf>[1]): string {
  const { view, params } = currentRoute()
  return hrefOf(view, { ...params, ...changes })
}

/** Changes parameters of this view, and adds nothing to the history. */
export function replaceParams(changes: Parameters<typeof hrefOf>[1]): void {
  location.replace(hrefWith(changes))
}

/** Opens `view` with a form's fields as its parameters. */
export function submitTo(view: string): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault()
    const fields = [...new FormData(event.target as HTMLFormElement)]
    location.assign(hrefOf(view, Object.fromEntries(fields.map(([name, value]) => [name, String(value)]))))
  }
}

function currentRoute(): Route {
  const [, view = '', query] = /^#\/([^?]*)\??(.*)$/s.exec(location.hash) ?? []
  return { view, params: Object.fromEntries(new URLSearchParams(query)) }
}
