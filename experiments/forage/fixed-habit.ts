import { INITIAL_WEIGHTS } from './constants.ts'
import { enter, type Learner, logPromotionScore, type Notebook } from './learner.ts'

/** Pays for the same samples as every other arm, and keeps its first policy. */
export function fixedHabit(notebook: Notebook): Learner {
  const habit = enter(notebook, 'habit', { weights: INITIAL_WEIGHTS })
  return {
    policy: () => habit.policy,
    propose(_fitting, tick) {
      const unchanged = enter(notebook, 'habit', habit.policy, habit)
      return {
        decide(promotion) {
          logPromotionScore(notebook, habit.policy, promotion, tick)
          notebook.reject(unchanged.id, { reason: 'a fixed habit never changes' })
        },
      }
    },
  }
}
