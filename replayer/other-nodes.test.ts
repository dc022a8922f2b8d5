import { delimiter } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { builtInNames } from '../recorder/built-ins.ts'
import { antelog, COMMAND, lacking, start } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'

const nodes = process.env.ANTELOG_OTHER_NODES?.split(delimiter) ?? []
const reason = lacking('other Node versions, named in ANTELOG_OTHER_NODES', nodes.length > 0)

describe.skipIf(reason)(`on other Node versions${reason ? ` (${reason})` : ''}`, () => {
  // A branch needs a recorded run to start from, and runs the habitat's code.
  const studies = builtInNames().filter((name) => name !== 'habitat-branch')
  const ledger = scratch()
  const outcomes = new Map<string, string>()

  beforeAll(async () => {
    for (const study of studies)
      outcomes.set(
        study,
        (await antelog(['run', study, '--quick', '--ledger', ledger, '--json'])).json.outcome,
      )
  })

  test.each(nodes)(
    '%s replays every quick study byte for byte, and records the same outcome',
    async (node) => {
      const call = (...args: string[]) => start(node, [COMMAND, ...args, '--json']).exit
      const { replays } = (await call('replay', '--exact', '--ledger', ledger)).json
      expect(replays.map(({ study, verdict }) => [study, verdict])).toEqual(
        studies.map((study) => [study, 'identical']),
      )
      expect(replays[0].changes).toEqual([expect.stringContaining(`node was ${process.versions.node}`)])
      expect((await call('run', 'forage', '--quick', '--ledger', scratch())).json.outcome).toBe(
        outcomes.get('forage'),
      )
    },
  )
})
