import { defineStudy, digest, type EventName, range, type StudyRun } from 'antelog'
import { archiveSeason } from './archive.ts'
import { emptyMemory, type Memory, tend } from './controller.ts'
import { CONTROLS, type Control } from './controls.ts'
import { nurseryPlan } from './nursery-plan.ts'
import { forecastReference } from './probes.ts'
import { referenceWorld } from './reference-world.ts'
import { moistureWorld } from './world.ts'

/** The output of training: the final model, the sequences with their evidence, and the checkpoints before it. */
interface Trained extends Memory {
  readonly ancestry: readonly Checkpoint[]
}

interface Checkpoint {
  readonly id: EventName
  readonly parent: EventName | null
}

export default defineStudy({
  ...nurseryPlan,
  quick: { seeds: { train: range(2), evaluation: range(2, 10), reference: [20] } },
  worlds: { moistureWorld, referenceWorld },

  async run(run) {
    const control: Control = CONTROLS[run.arm]
    if (run.phase === 'train') return train(run, control)

    const { model, archive } = control.keepsTraining ? run.input<Trained>('trained') : emptyMemory()
    run.metric({ startingModel: digest(model) })
    if (run.phase === 'probe') {
      await forecastReference(run.world(referenceWorld, { args: control.equipment }), model)
      run.metric({ finalModel: digest(model) })
      return
    }
    // An episode, as in training, so that a table can take every season as a row.
    await run.episode({ season: 0 }, () =>
      tend(run, run.world(moistureWorld, { args: control.equipment }), control, { model, archive }),
    )
  },
})

/** One season on each training seed, each ending in a checkpoint whose parent is the one before. */
async function train(run: StudyRun, control: Control): Promise<void> {
  let { model, archive } = emptyMemory()
  let checkpoint = run.candidate({ model })
  const ancestry: Checkpoint[] = [{ id: checkpoint, parent: null }]

  for (const seedIndex of range(run.seedCount)) {
    await run.episode({ season: seedIndex }, async () => {
      const world = run.world(moistureWorld, { seedIndex, args: control.equipment })
      const tended = await tend(run, world, control, { model, archive })
      model = tended.model
      if (control.offers === 'none') return
      archive = archiveSeason(archive, tended.transitions, { seedIndex, modelParent: checkpoint })
    })
    const parent = checkpoint
    checkpoint = run.candidate({ model, sequences: archive.length }, { parents: [parent] })
    run.promote(checkpoint, { reason: 'training goes on from its latest checkpoint' })
    ancestry.push({ id: checkpoint, parent })
  }

  const demonstrated = archive.filter((sequence) => sequence.demonstrated)
  run.metric({ storedSequences: archive.length, demonstratedSequences: demonstrated.length })
  run.output('trained', { model, archive, ancestry } satisfies Trained)
}
