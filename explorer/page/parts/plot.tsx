import { type Plot, type PlotOptions, plot } from '@observablehq/plot'
import type { RefObject } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'

/** Draws a plot into the returned element at its width, and again when that or one of `inputs` changes. */
export function usePlot(
  optionsAt: (width: number) => PlotOptions,
  inputs: readonly unknown[],
): [RefObject<HTMLDivElement | null>, Plot | undefined] {
  const holder = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  const [drawn, setDrawn] = useState<Plot>()
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry!.contentRect.width)))
    observer.observe(holder.current!)
    return () => observer.disconnect()
  }, [])
  useLayoutEffect(() => {
    if (width === 0) return
    const figure = plot({ width, style: { font: 'inherit', overflow: 'visible' }, ...optionsAt(width) })
    holder.current!.replaceChildren(figure)
    setDrawn(figure)
  }, [width, ...inputs])
  return [holder, drawn]
}
