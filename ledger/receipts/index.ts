// The entry point `antelog/receipt`. It runs in a browser too.
export { AntelogError } from '../../events/errors.ts'
export { checkConsistency, checkInclusion, type TreeHead } from '../proofs.ts'
export { type CheckedReceipt, checkReceipt, type ProvedAnswer, type ProvedEvent } from './check.ts'
export { describeReceipt, type ReceiptStory, type ReceiptTrust } from './describe.ts'
export type { ProvedLine, ReceiptFile } from './file.ts'
