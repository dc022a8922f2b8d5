import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { alias: { antelog: fileURLToPath(new URL('index.ts', import.meta.url)) } },
  test: {
    exclude: ['**/node_modules/**', 'dist/**', '.ci/**'],
    setupFiles: ['testing/setup.ts'],
    maxWorkers: 2,
    // Limits against hangs only: no test asserts a speed.
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
})
