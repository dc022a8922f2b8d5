import { join } from 'node:path'
import { freeze, publicKey, serveReferee } from '../index.ts'
import { ensureKey } from '../ledger/keys.ts'
import { scratch } from './scratch.ts'
import { newLedger } from './small-ledgers.ts'
import { studyFile } from './studies.ts'

const WORLD = `const hidden = ({ random, seed, metric }) => {
  const secret = random.int(1000);
  metric({ secret, seed: String(seed) });
  return { step: (guess) => Math.sign(secret - guess), save: () => secret, close: () => metric({ closed: 1 }) };
};`

export const BISECT = `
  const world = run.world(hidden)
  for (let [low, high] = [0, 999]; ; ) {
    const guess = (low + high) >> 1
    const hint = await world.act(guess)
    if (hint === 0) return run.metric({ found: guess })
    if (hint > 0) low = guess + 1
    else high = guess - 1
  }`

/** Freezes a guessing study for a new referee. `found` makes the ledger, and `serve` starts that referee on loopback. */
export async function freezeRefereed(
  body = BISECT,
  fields = '',
  world = WORLD,
  found = (_events: []) => newLedger(),
) {
  const keyFile = join(scratch(), 'referee.pem')
  const referee = ensureKey(keyFile).publicKey
  publicKey()
  const ledger = found([])
  const file = studyFile(body, `worlds: { hidden }${fields && `, ${fields}`}`, world)
  const { checkpoint } = await freeze(file, { ledger, referee })
  const serve = (options = {}) => serveReferee('trial', { ledger, keyFile, ...options })
  return { keyFile, referee, ledger, file, checkpoint, serve }
}
