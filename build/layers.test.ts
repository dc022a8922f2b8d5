import { expect, test } from 'vitest'
import { wrongImports } from './layers.ts'

test.each([
  ['ledger/stores/files.ts', "import { x } from '../../events/hash.ts'", 0],
  ['ledger/writer.ts', "const x = await import('../recorder/ledger.ts')", 1],
  ['domain/gate.ts', "import type { x } from 'antelog'", 1],
  ['experiments/forage/world.ts', "import { x } from 'antelog'; import { y } from './cues.ts'", 0],
  ['experiments/forage/world.ts', "import { x } from '../../seeds/random.ts'", 1],
])('%s: %s', (path, source, faults) => expect(wrongImports(path, source)).toHaveLength(faults))
