// Importing a photograph and drawing a selection on it.
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../../../events/errors.ts'
import type { Point, Rectangle, Size } from '../../../experiments/steering/image.ts'
import { postReview } from '../ask.ts'
import { FileDrop } from '../parts/file-drop.tsx'
import { Problem } from '../parts/loaded.tsx'
import { SelectionOutline } from '../parts/picture.tsx'
import { hrefOf } from '../route.ts'

interface Draft {
  readonly file: File
  readonly url: string
  /** As displayed, which is how the server reads it too. */
  readonly size: Size
  readonly selection: Rectangle
}

const FIELDS = ['x', 'y', 'width', 'height'] as const

/** Outlives the view, so that one photograph serves several pairs. */
let lastDraft: Draft | undefined

export function PhotoImport(): JSX.Element {
  const [draft, setDraft] = useState(lastDraft)
  const [corner, setCorner] = useState<Point>()
  const [error, setError] = useState<string>()
  const [isBusy, setBusy] = useState(false)

  async function open(file: File): Promise<void> {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) })
    try {
      await image.decode()
    } catch {
      return setError(`${file.name} cannot be read as an image. Give a whole PNG or JPEG file`)
    }
    const [width, height] = [image.naturalWidth, image.naturalHeight]
    const third = (length: number): number => Math.round(length / 3)
    const selection = { x: third(width), y: third(height), width: third(width), height: third(height) }
    if (draft) URL.revokeObjectURL(draft.url)
    setError(undefined)
    change({ file, url: image.src, size: { width, height }, selection })
  }

  function change(next: Draft): void {
    lastDraft = next
    setDraft(next)
  }

  async function start(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    setBusy(true)
    await postReview(
      'start',
      { selection: FIELDS.map((field) => draft!.selection[field]).join(',') },
      draft!.file,
    ).then(
      ({ stream }) => location.assign(hrefOf('review', { name: stream })),
      (failure) => setError(messageOf(failure)),
    )
    setBusy(false)
  }

  return (
    <>
      <FileDrop
        label="Drop a PNG or JPEG photograph on this page, or choose one"
        accept="image/png,image/jpeg"
        onFile={open}
      />
      {draft && (
        <form onSubmit={start}>
          <p class="note">
            Drag across the photograph to select, or type the selection. Only a small crop around it enters
            the ledger.
          </p>
          <div
            class="stage photo"
            onPointerDown={(event) => {
              event.currentTarget.setPointerCapture(event.pointerId)
              setCorner(pixelAt(event, draft.size))
            }}
            onPointerMove={(event) =>
              corner && change({ ...draft, selection: between(corner, pixelAt(event, draft.size)) })
            }
            onPointerUp={() => setCorner(undefined)}
          >
            <img src={draft.url} alt="Your photograph" draggable={false} />
            <SelectionOutline selection={draft.selection} {...draft.size} />
          </div>
          <div class="controls">
            {FIELDS.map((field) => (
              <label key={field}>
                {field}{' '}
                <input
                  type="number"
                  min={0}
                  required
                  value={draft.selection[field]}
                  onChange={({ currentTarget }) =>
                    change({
                      ...draft,
                      selection: {
                        ...draft.selection,
                        [field]: Math.max(0, currentTarget.valueAsNumber || 0),
                      },
                    })
                  }
                />
              </label>
            ))}
            <button type="submit" class="primary" disabled={isBusy}>
              Make a pair
            </button>
          </div>
        </form>
      )}
      {error && <Problem message={error} />}
    </>
  )
}

function pixelAt(event: PointerEvent, { width, height }: Size): Point {
  const box = (event.currentTarget as Element).getBoundingClientRect()
  const along = (share: number, length: number): number =>
    Math.round(length * Math.min(1, Math.max(0, share)))
  return {
    x: along((event.clientX - box.left) / box.width, width),
    y: along((event.clientY - box.top) / box.height, height),
  }
}

function between(a: Point, b: Point): Rectangle {
  return {
    x: Math.min(a.x, b.x),
    y: Math.min(a.y, b.y),
    width: Math.abs(a.x - b.x),
    height: Math.abs(a.y - b.y),
  }
}
