import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { record } from '../testing/command.ts'
import { rawEvents } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'

function studyWith(fields: string): string {
  const source = `import { defineStudy } from 'antelog'
    export default defineStudy({ name: 'timed', world: 'w', arms: ['a'], seeds: [0, 1], ${fields},
      run: () => new Promise((resolve) => setTimeout(resolve, 5)) })`
  return join(scratch({ 'timed.ts': source }), 'timed.ts')
}

describe('run.seconds', () => {
  it("gives a table the hosts' notes", async () => {
    const { ledger, results } = await record(
      studyWith("tables: { T: { by: ['arm'], columns: { s: 'sum(run.seconds)' } } }"),
    )
    const notes = [...rawEvents(ledger)].filter(({ type }) => type === 'run.noted')
    expect(notes).toHaveLength(2)
    expect(results.tables[0].rows[0].values[0]).toBeCloseTo(
      (notes[0].data.elapsedMs + notes[1].data.elapsedMs) / 1000,
      9,
    )
  })

  it('is refused in a claim', async () => {
    await expect(record(studyWith("claims: { fast: 'run.seconds < 1' }"))).rejects.toThrow(
      'only a table may read',
    )
  })
})
