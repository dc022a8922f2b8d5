// Turns a PNG or JPEG into crops. This runs before a freeze or a review, and never inside a planned run.
import { hash } from 'node:crypto'
import type Sharp from 'sharp'
import { badInput } from '../shared/refusals.ts'
import { EARTH, EARTH_SELECTIONS } from './earth.ts'
import type { Rectangle } from './image.ts'
import { type Crop, cropAround, middleOf } from './selection.ts'
import { declareTask, type Scene, sumSquares } from './task.ts'

const MAX_MEGAPIXELS = 250
const COLOUR_CONVERSION =
  'upright by its EXIF orientation, alpha over white, 8-bit sRGB, scaled with Lanczos 3'

/** Where the pixels came from. It holds none of the file's own metadata, such as a place or a camera. */
export interface Provenance {
  readonly sha256: string
  readonly format: string
  /** As displayed. */
  readonly width: number
  readonly height: number
  readonly conversion: string
  readonly crops: readonly Crop[]
  /** For the photograph that ships with the study. */
  readonly source?: typeof EARTH.source
}

export interface Photo {
  readonly provenance: Provenance
  /** One for each crop. */
  readonly scenes: readonly Scene[]
}

export function sceneOf({ width, height, selection }: Crop, pixels: Uint8Array): Scene {
  return { original: { width, height, pixels }, selection }
}

/** `sharp` is passed in, since a native module cannot be frozen. With no selection, the middle is taken. */
export async function readPhoto(
  sharp: typeof Sharp,
  bytes: Uint8Array,
  selection?: Rectangle,
): Promise<Photo> {
  const open = (): ReturnType<typeof Sharp> =>
    sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false })
  const { format, autoOrient: size } = await decoded(() => open().metadata())
  if (format !== 'png' && format !== 'jpeg') {
    throw badInput(`the photograph's format is ${format.toUpperCase()}. Save it as a PNG or a JPEG`)
  }
  if (size.width * size.height > MAX_MEGAPIXELS * 1e6) {
    throw badInput(
      `the photograph is ${size.width} × ${size.height} pixels, past the limit of ${MAX_MEGAPIXELS} megapixels. ` +
        'Crop it or scale it down',
    )
  }

  const sha256 = hash('sha256', bytes)
  const isEarth = sha256 === EARTH.sha256
  const selections = selection ? [selection] : isEarth ? EARTH_SELECTIONS : [middleOf(size)]
  const crops = selections.map((each) => cropAround(each, size))
  const scenes: Scene[] = []
  for (const crop of crops) {
    const { x: left, y: top, width, height } = crop.from
    const pixels = await decoded(() =>
      open()
        .extract({ left, top, width, height })
        .flatten({ background: 'white' })
        .resize(crop.width, crop.height, { fit: 'fill' })
        .toColourspace('srgb')
        .raw()
        .toBuffer(),
    )
    const scene = sceneOf(crop, new Uint8Array(pixels))
    if (sumSquares(declareTask(scene), scene.original).wanted === 0) {
      throw badInput('the selection is pure yellow, which cannot be made warmer. Select another part')
    }
    scenes.push(scene)
  }
  const source = isEarth ? EARTH.source : undefined
  return {
    provenance: { sha256, format, ...size, conversion: COLOUR_CONVERSION, crops, source },
    scenes,
  }
}

async function decoded<Value>(decode: () => Promise<Value>): Promise<Value> {
  try {
    return await decode()
  } catch (error) {
    const cause = (error as Error).message.trim().split('\n')[0]
    throw badInput(`the photograph cannot be read as an image (${cause}). Give a whole PNG or JPEG file`)
  }
}
