import type { JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Image, Rectangle } from '../../../experiments/steering/image.ts'
import type { Stored } from '../values.ts'

/** A recorded image or patch, with its pixels unpacked. */
export function imageOf<Shape extends Image>(recorded: Shape): Shape {
  return { ...recorded, pixels: (recorded.pixels as unknown as Stored).bytes() }
}

export function Picture(props: { image: Image; caption: string; selection?: Rectangle }): JSX.Element {
  const { image, caption, selection } = props
  const { width, height, pixels } = image
  const canvas = useRef<HTMLCanvasElement>(null)
  useLayoutEffect(() => {
    const painted = new ImageData(width, height)
    painted.data.fill(255)
    for (let pixel = 0; pixel < width * height; pixel++)
      painted.data.set(pixels.subarray(3 * pixel, 3 * pixel + 3), 4 * pixel)
    canvas.current!.getContext('2d')!.putImageData(painted, 0, 0)
  }, [pixels])
  return (
    <figure class="picture">
      <div class="stage">
        <canvas ref={canvas} width={width} height={height} role="img" aria-label={caption} />
        {selection && <SelectionOutline selection={selection} width={width} height={height} />}
      </div>
      <figcaption>{caption}</figcaption>
    </figure>
  )
}

/** A selection is the ellipse inside its rectangle. */
export function SelectionOutline({
  selection,
  width,
  height,
}: {
  selection: Rectangle
  width: number
  height: number
}): JSX.Element {
  const [rx, ry] = [selection.width / 2, selection.height / 2]
  const ellipse = { cx: selection.x + rx, cy: selection.y + ry, rx, ry }
  return (
    <svg class="outline" viewBox={`0 0 ${width} ${height}`} role="img" aria-label="The selection">
      <ellipse {...ellipse} stroke="#000" />
      <ellipse {...ellipse} stroke="#fff" stroke-dasharray="4 4" />
    </svg>
  )
}
