// The world: an image, a control whose effect is hidden, and an undo history.
import { type DigestValue, digest, type World, type WorldContext, type WorldHandle } from 'antelog'
import { type Amounts, applyControl, type Condition, drawControl } from './control.ts'
import { changedPatch, type Patch, type Point } from './image.ts'
import { declareTask, type Errors, measure, meetsGuard, type Scene } from './task.ts'

export type Command =
  /** A proposal. The world ignores `predicted`: it is there so that it is committed before the result. */
  { readonly edit: Amounts; readonly predicted: Errors } | { readonly move: Point } | { readonly undo: true }

export interface ProbeEdit {
  readonly edit: Amounts
}

export interface Result {
  /** The hash of all pixels after the command. */
  readonly image: DigestValue
  /** What an edit changed. */
  readonly patch?: Patch
}

type Opening = Scene & Result

export type Canvas = Required<Omit<World<Command, Result, ProbeEdit, Result, Opening>, 'save'>>
export type CanvasHandle = Omit<WorldHandle<Command, Result, ProbeEdit, Result, Opening>, 'save'>

export function openCanvas(
  scene: Scene,
  context: Pick<WorldContext<Condition>, 'condition' | 'random' | 'metric'>,
): Canvas {
  const control = drawControl(context.random.stream('control'), context.condition, scene.selection)
  const history = [scene.original]
  let position: Point = { x: 0, y: 0 }
  context.metric({ control })

  function result(patch?: Patch): Result {
    return { image: digest(history.at(-1)!.pixels), patch }
  }

  function edit({ edit: amounts }: ProbeEdit): Result {
    const before = history.at(-1)!
    const after = applyControl(control, position, amounts, before)
    history.push(after)
    return result(changedPatch(before, after))
  }

  return {
    observe: () => ({ ...scene, ...result() }),
    probe: edit,
    step(command) {
      if ('edit' in command) return edit(command)
      if ('move' in command) position = command.move
      else if (history.length > 1) history.pop()
      else throw new RangeError('there is no edit to undo')
      return result()
    },
    close() {
      const errors = measure(declareTask(scene), history.at(-1)!)
      context.metric({ ...errors, success: meetsGuard(errors) })
    },
  }
}
