// A receipt file is checked here, in the browser, by the code that `antelog verify` uses. It is sent nowhere.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { AntelogError, type ErrorReport, reportError } from '../../../events/errors.ts'
import { formatBytes, LIMITS } from '../../../events/limits.ts'
import { type CheckedReceipt, checkReceipt, describeReceipt } from '../../../ledger/receipts/index.ts'
import { useStatus } from '../answers.ts'
import { Statements } from '../parts/evidence.tsx'
import { FileDrop } from '../parts/file-drop.tsx'
import { Heading, Section } from '../parts/layout.tsx'

interface Result {
  readonly name: string
  readonly receipt?: CheckedReceipt
  readonly fault?: ErrorReport
}

export function ReceiptView(): JSX.Element {
  const [result, setResult] = useState<Result>()
  return (
    <>
      <Heading over="Check a receipt" title="What does a receipt file prove?">
        <p>
          A receipt file, which <code>antelog receipt</code> prints, proves a few events with no ledger at
          hand. It is checked in this browser by the same code as in <code>antelog verify</code>, and is sent
          nowhere.
        </p>
      </Heading>
      <FileDrop
        label="Drop a receipt file on this page, or choose one"
        onFile={(file) => check(file).then(setResult)}
      />
      <div role="status">
        {result?.receipt && <Story name={result.name} receipt={result.receipt} />}
        {result?.fault && (
          <Section title={`${result.fault.code === 'damaged' ? 'Failed' : 'Not checked'}: ${result.name}`}>
            <p class="problem">{result.fault.message}.</p>
          </Section>
        )}
      </div>
    </>
  )
}

function Story({ name, receipt }: { name: string; receipt: CheckedReceipt }): JSX.Element {
  const [referee, setReferee] = useState('')
  const { steps, ...evidence } = describeReceipt(receipt, { referee: referee.trim() || undefined })
  const isOwn = receipt.origin === useStatus().origin
  return (
    <Section
      title={`Intact: ${name}`}
      note={`It is of ${receipt.origin}, which is ${isOwn ? 'the' : 'not the'} name of the ledger on this page.`}
    >
      <ol class="steps">
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      {receipt.answers.some((answer) => answer.referee) && (
        <label class="controls">
          The key of a referee that you trust{' '}
          <input value={referee} onInput={({ currentTarget }) => setReferee(currentTarget.value)} />
        </label>
      )}
      <Statements {...evidence} />
    </Section>
  )
}

async function check(file: File): Promise<Result> {
  try {
    if (file.size > LIMITS.receiptBytes)
      throw new AntelogError('over-limit', `a receipt file is at most ${formatBytes(LIMITS.receiptBytes)}`)
    return {
      name: file.name,
      receipt: checkReceipt(legacyHookDecode(new Uint8Array(await file.arrayBuffer()), 'utf-8')),
    }
  } catch (error) {
    return { name: file.name, fault: reportError(error, 'bad-input') }
  }
}
