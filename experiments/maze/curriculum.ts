// One seed's curriculum: each generation mutates a room, profiles it, tries palettes on it, and judges it.
import { type EpisodeLabels, range, type StudyRun } from 'antelog'
import { CURRICULUM, TRIAL_CAP } from './constants.ts'
import { FOUNDER_RECIPE, mutate, type Niche, noveltyOf, rankDonors } from './evolution.ts'
import type { Palette } from './knowledge.ts'
import { type Attempt, attemptRoom, type Policy } from './learner.ts'
import type { Recipe } from './rooms.ts'
import { trainPalette } from './training.ts'
import { witnessRoom } from './witness.ts'
import { gatedRoom } from './world.ts'

type Run = StudyRun<string, string, unknown>

interface Trial extends Attempt {
  actions: number
}

/** The fixed panel, which always starts from the founder's palette. */
const PANEL: Record<string, Policy> = {
  fresh: 'afresh',
  'founder-repair': 'repair',
  'founder-assumption': 'keep-assumptions',
}

export async function runCurriculum(run: Run): Promise<void> {
  const palette = await trainPalette(run)
  const niches: Niche[] = [
    {
      recipe: FOUNDER_RECIPE,
      room: run.candidate(FOUNDER_RECIPE, { lineage: 'rooms' }),
      palette,
      paletteId: run.candidate(palette, { lineage: 'palettes' }),
    },
  ]
  let transfers = 0
  for (const generation of range(CURRICULUM.generations, 1)) {
    const admitted = await breed(run, generation, niches)
    if (admitted === undefined) continue
    niches.push(admitted.niche)
    if (admitted.transferred) transfers++
  }
  run.metric({ admitted: niches.length - 1, transfers })
}

async function breed(
  run: Run,
  generation: number,
  niches: readonly Niche[],
): Promise<{ niche: Niche; transferred: boolean } | undefined> {
  const random = run.random.stream('generation', generation)
  const parent = random.pick(niches)
  const recipe = mutate(parent.recipe, random)
  const room = run.candidate(recipe, { lineage: 'rooms', parents: [parent.room] })
  const witness = await run.episode(
    { generation, role: 'witness' },
    () => witnessRoom(run, run.world(gatedRoom, { args: recipe })),
    { cap: TRIAL_CAP },
  )

  const panel: Trial[] = []
  for (const [role, policy] of Object.entries(PANEL))
    panel.push(await runTrial(run, { generation, role }, recipe, policy, niches[0]!.palette))
  const profile = panel.flatMap(({ solved, actions }) => [Number(solved), actions / TRIAL_CAP.actions])

  const tryPalette = async (role: string, source: Niche): Promise<Trial & { source: Niche }> => {
    const labels = { generation, role, palette: niches.indexOf(source) }
    return { ...(await runTrial(run, labels, recipe, 'repair', source.palette)), source }
  }
  const resident = await tryPalette('resident', parent)
  const contenders = [resident]
  if (!resident.solved || resident.actions > CURRICULUM.easyActions)
    for (const donor of rankDonors(profile, parent, niches)) contenders.push(await tryPalette('donor', donor))
  // The sort is stable, so a donor must do strictly better than the resident.
  const [best = resident] = contenders
    .filter(({ solved }) => solved)
    .sort((one, other) => one.actions - other.actions)

  const qualifying = [...panel, ...contenders].filter(
    ({ solved, actions }) => solved && actions >= CURRICULUM.fewestActions,
  )
  const evidence = run.metric(
    {
      witnessed: witness.value === true,
      solvedIn: qualifying.length > 0 ? Math.min(...qualifying.map(({ actions }) => actions)) : null,
      novelty: noveltyOf(profile, niches),
      profile,
    },
    { step: generation },
  )
  const { promoted } = run.judge(room, [evidence])
  const paletteId = run.candidate(best.palette, { lineage: 'palettes', parents: [best.source.paletteId] })
  if (!promoted) {
    run.reject(paletteId, { evidence: [evidence], reason: 'its room was not admitted' })
    return undefined
  }
  const transferred = best !== resident
  run.promote(paletteId, {
    evidence: [evidence],
    reason: transferred ? 'transferred from a donor' : 'inherited',
  })
  return { niche: { room, recipe, paletteId, palette: best.palette, profile }, transferred }
}

/** A trial that runs out of budget is a failure that teaches nothing, and its actions still count. */
async function runTrial(
  run: Run,
  labels: EpisodeLabels,
  recipe: Recipe,
  policy: Policy,
  palette: Palette,
): Promise<Trial> {
  const before = run.remaining('actions')
  const { value = { solved: false, palette } } = await run.episode(
    labels,
    () => attemptRoom(run, run.world(gatedRoom, { args: recipe }), policy, palette),
    { cap: TRIAL_CAP },
  )
  return { ...value, actions: before - run.remaining('actions') }
}
