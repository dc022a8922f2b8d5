/** This file lies one folder below the root, as the bundles in dist/ do, so the path holds from both. */
export const DRIVER_WORKER = new URL('../dist/driver-worker.js', import.meta.url)
export const BULK_WORKER = new URL('../dist/bulk-worker.js', import.meta.url)
export const SCAN_WORKER = new URL('../dist/scan-worker.js', import.meta.url)
export const ZIP_LISTER = new URL('../dist/zip-lister.js', import.meta.url)
