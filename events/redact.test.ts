import { expect, test, vi } from 'vitest'
import { holdsSecret, redact, redactArguments } from './redact.ts'

test('credentials in URLs are removed, and the rest is kept', () => {
  expect(redact('cannot reach postgres://ann:p@ss@db.example/lab?sslmode=require&password=hunter2 now')).toBe(
    'cannot reach postgres://***@db.example/lab?sslmode=require&password=*** now',
  )
})

test.each([
  [
    ['--api-key', 'abc', '--hf_token=a b', 'PASSWORD=x'],
    ['--api-key', '***', '--hf_token=***', 'PASSWORD=***'],
  ],
  [
    ['-H', 'Authorization: Basic YTpi', '-u', 'ann:pw'],
    ['-H', 'Authorization: Basic ***', '-u', 'ann:***'],
  ],
  [
    ['-c', 'fetch --token "a b" -u ann:pw && train'],
    ['-c', 'fetch --token *** -u ann:*** && train'],
  ],
  [
    ['{"apiKey": "abc"}', `ghp_${'A1'.repeat(18)}`],
    ['{"apiKey": ***}', '***'],
  ],
])('case 10: the secrets in %j are removed', (args, expected) => {
  expect(redactArguments(args)).toEqual(expected)
})

test('ordinary arguments are no secrets', () => {
  const args = [
    '--max-tokens',
    '100',
    '--tokenizer',
    'gpt2',
    '--key-file',
    'k.pem',
    '--no-auth',
    '--monkey',
    'x',
  ]
  expect(holdsSecret([...args, 'hf_model_with_a_long_name', 'task-sk-learn', 'bypass=1'])).toBe(false)
})

test("case 10: this process's own secrets are removed wherever they stand", () => {
  vi.stubEnv('LAB_TOKEN', 'Zx81-value')
  vi.stubEnv('DATABASE_URL', 'postgres://ann:Qw7-password@db.example/lab')
  expect(redact('refused Zx81-value and Qw7-password for ann')).toBe('refused *** and *** for ann')
  vi.unstubAllEnvs()
})
