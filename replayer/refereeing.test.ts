// An author who holds the ledger's key, but not the referee's, rewrites a refereed study.

import { beforeAll, expect, test } from 'vitest'
import { admitKey, runStudy, verify } from '../index.ts'
import { attestationText, checkRevelation, commitmentOf } from '../ledger/attestation.ts'
import { ensureKey } from '../ledger/keys.ts'
import { copyOf, says } from '../testing/answered.ts'
import { forge, unsealed } from '../testing/forge.ts'
import { freezeRefereed } from '../testing/refereed.ts'
import { studyFile } from '../testing/studies.ts'

let trial
beforeAll(async () => {
  // The forger's nonce, so that a rewritten ledger keeps the name that the referee has signed.
  trial = await freezeRefereed(
    'await run.world(hidden).act(-1); run.metric({ score: 1 })',
    '',
    undefined,
    forge,
  )
  const server = await trial.serve()
  await runStudy(trial.file, {
    ledger: trial.ledger,
    referee: trial.referee,
    refereeUrl: server.url,
    workers: 1,
  })
  await server.close()
})

function rewrite(change) {
  const events = unsealed(trial.ledger)
  const find = (type) => events.findLast((event) => event.type === type)
  change(find, (type) => events.splice(events.indexOf(find(type)), 1)[0], events)
  return verify({ ledger: forge(events, { blobsFrom: trial.ledger }), referee: trial.referee })
}

const WRONG_SIGNATURE = `${'A'.repeat(86)}==`

test('with nothing changed it still holds', async () => {
  expect(says((await rewrite(() => {})).shown, 'refereed')).toHaveLength(1)
})

test.each([
  [
    'another answer',
    (find) => Object.assign(find('receipt').data, { consequence: 0 }),
    'has not signed this answer',
  ],
  ['another commit', (find) => Object.assign(find('commit').data, { action: 5 }), 'not of an open commit'],
  ['no attestation', (_find, drop) => drop('attestation'), 'has not signed this answer'],
  [
    'a forged attestation',
    (find) => Object.assign(find('attestation').data, { sig: WRONG_SIGNATURE }),
    'not signed by the key',
  ],
  [
    'a forged commitment',
    (find) => Object.assign(find('referee.committed').data, { sig: WRONG_SIGNATURE }),
    'commitment is not signed',
  ],
  [
    'no commitment',
    (_find, drop) => drop('referee.committed'),
    "between its referee's commitment and revelation",
  ],
  [
    'other seeds',
    (find) => Object.assign(find('referee.revealed').data.seeds, { 1: '1' }),
    'not those that the referee committed to',
  ],
  [
    'a forged revelation',
    (find) => Object.assign(find('referee.revealed').data, { outcome: '0'.repeat(64) }),
    'revelation is not signed',
  ],
  ['no revelation', (_find, drop) => drop('referee.revealed'), 'has not signed this outcome'],
  [
    'another score after the last answer',
    (find) => Object.assign(find('metric').data.values, { score: 9 }),
    'has not signed this outcome',
  ],
  [
    'a second attestation',
    (find, _drop, events) => events.splice(events.indexOf(find('attestation')), 0, find('attestation')),
    'not of an open commit',
  ],
  [
    "an attestation under the author's own key",
    (find) => {
      const { data } = find('attestation')
      const key = ensureKey()
      find('attestation').data = ({ origin }) => ({
        ...data,
        key: key.publicKey,
        sig: key.sign(attestationText(origin, data.commit, data.answer)),
      })
    },
    'not signed by the key',
  ],
  [
    'a run after the revelation',
    (_find, drop, events) => events.splice(2, 0, drop('referee.revealed')),
    "between its referee's commitment and revelation",
  ],
  ['a second commitment', (find, _drop, events) => events.push(find('referee.committed')), 'commits once'],
  [
    "another study's referee",
    (find) => Object.assign(find('referee.committed'), { stream: 'referee/other' }),
    'no earlier plan',
  ],
])('%s breaks rule 7', async (_name, change, cause) => {
  const report = await rewrite(change)
  expect(report.fault).toMatchObject({ message: expect.stringContaining(cause), place: { rule: 7 } })
  expect(says(report.shown, 'refereed')).toEqual([])
})

test('no study starts from a refereed run, whose world did not have its listed seed', async () => {
  const options = { ledger: trial.ledger, from: 'run/trial/a/1' }
  await expect(runStudy(studyFile('', "seeds: 'from-run'"), options)).rejects.toThrow('was refereed')
})

test('a referee must have committed to a secret seed for each listed one', () => {
  const events = unsealed(trial.ledger)
  const { plan } = events.find(({ type }) => type === 'study.frozen')!.data
  const revealed = { ...events.find(({ type }) => type === 'referee.revealed')!.data, seeds: {} }
  expect(checkRevelation('', { hash: '', plan }, commitmentOf(revealed.salt, {}), revealed)).toContain(
    'no secret one',
  )
})

test('a referee that the reader trusts must be named by a study', async () => {
  expect(await verify({ ledger: trial.ledger, referee: ensureKey().publicKey })).toMatchObject({
    status: 'contradicted',
    contradictions: [{ kind: 'referee' }],
  })
})

test('a referee whose key may write to the ledger is no second party', async () => {
  const ledger = copyOf(trial.ledger)
  await admitKey(trial.referee, { ledger })
  expect(says((await verify({ ledger, referee: trial.referee })).notShown, 'refereed')[0]).toContain(
    'no second party',
  )
})
