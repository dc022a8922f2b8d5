import { defineStudy, range, type WorldContext } from 'antelog'
import { type Canvas, openCanvas } from './canvas.ts'
import { CONDITIONS, type Condition } from './control.ts'
import { type Provenance, readPhoto, sceneOf } from './photo.ts'
import { parseSelection } from './selection.ts'
import { steer } from './steer.ts'
import { PRESERVES_OUTSIDE, recordInto, SHARED_LIMITS, SHARED_PLAN } from './trial.ts'

interface Params {
  /** "x,y,width,height" on the photograph. Empty for its middle. */
  readonly selection: string
  /** Filled in by `check`. */
  readonly photo?: Provenance
}

/** The seeds take the crops in turn. With one crop, they are three draws of the control. */
function photoCanvas(context: WorldContext<Condition, Params>): Canvas {
  const { crops } = context.params.photo!
  const index = Number(context.seed % BigInt(crops.length))
  return openCanvas(sceneOf(crops[index]!, context.file(`crop-${index}`)), context)
}

export default defineStudy({
  ...SHARED_PLAN,
  name: 'steering-photo',
  title: 'Image steering on a photograph',
  world: 'photo-canvas',
  arms: ['coarse', 'exhaustive'],
  conditions: CONDITIONS,
  seeds: { pilot: range(3, 3000) },
  heldOut: [],
  params: { selection: '' } as Params,
  files: { photo: 'earth-crops.png' },
  claims: { preservesOutside: PRESERVES_OUTSIDE },
  limits: [
    'The trials share one photograph, so they are not independent and no interval is given.',
    ...SHARED_LIMITS,
    'The default photograph is by NASA, from Visible Earth. It stands in for the montage that the original used.',
  ],
  quick: { seeds: { development: [0] } },
  worlds: { photoCanvas },

  /** Only the crops are frozen. The rest of the photograph and its metadata never enter the ledger. */
  async check({ params, file, require }) {
    const selection = params.selection === '' ? undefined : parseSelection(params.selection)
    const { provenance, scenes } = await readPhoto(require('sharp'), file('photo'), selection)
    const files = Object.fromEntries(scenes.map(({ original }, index) => [`crop-${index}`, original.pixels]))
    return { params: { photo: provenance }, files }
  },

  async run(run) {
    await steer(run.world(photoCanvas), run.arm, recordInto(run))
  },
})
