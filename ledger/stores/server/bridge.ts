// Stores are synchronous and the servers' clients are not, so the clients run on a thread of their own.

import { once } from 'node:events'
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  SHARE_ENV,
  Worker,
} from 'node:worker_threads'
import { bufferOf } from '../../../events/bytes.ts'
import { builtFile } from '../../built.ts'
import type { Address } from './address.ts'
import type { Driver, Failure } from './driver.ts'

/** `load` makes a connection's driver. Every other method is the driver's. */
export type Method = keyof Driver | 'load'

export interface Request {
  readonly connection: number
  readonly method: Method
  readonly args: readonly unknown[]
  /** Of a call that blocks. One that does not has a `port` for its reply, or wants none. */
  readonly id?: number
  readonly port?: MessagePort
}

export type Reply = { readonly value: unknown } | { readonly failure: Failure }

export interface BridgeSetup {
  readonly port: MessagePort
  /** Counts the replies and other signs of life. */
  readonly signal: Int32Array
}

/** Loading a client involves no server, but a busy machine may be slow at it. */
const LOAD_MS = 60_000

let bridge: BridgeSetup | undefined
let lastId = 0

/** One driver, as its callers' thread sees it. */
export class Connection {
  private readonly number = ++lastId

  /** Loads the client if it is the first of its kind, and calls no server. */
  load(address: Address): Reply {
    return this.call('load', [address], LOAD_MS)
  }

  /** Blocks until the reply comes, or until the driver has given no sign of life for `timeoutMs`. */
  call(method: Method, args: readonly unknown[], timeoutMs: number): Reply {
    const id = ++lastId
    const { port, signal } = this.post({ method, args, id })
    for (let isLate = false; ;) {
      const signs = Atomics.load(signal, 0)
      // Replies to calls that were given up on are passed over.
      for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port))
        if (got.message.id === id) return got.message
      if (isLate) break
      isLate = Atomics.wait(signal, 0, signs, timeoutMs) === 'timed-out'
    }
    const message = `it gave no answer for ${Math.round(timeoutMs / 100) / 10} s`
    return { failure: { code: 'store-failed', message, place: {}, isTransient: true } }
  }

  /** Leaves this thread free. Gives nothing where no reply comes in `timeoutMs`. */
  async callLater(method: Method, args: readonly unknown[], timeoutMs: number): Promise<Reply | undefined> {
    const { port1, port2 } = new MessageChannel()
    this.post({ method, args, port: port2 })
    const [reply] = await once(port1, 'message', { signal: AbortSignal.timeout(Math.ceil(timeoutMs)) }).catch(
      () => [],
    )
    port1.close()
    return reply
  }

  close(): void {
    this.post({ method: 'close', args: [] })
  }

  private post(request: Omit<Request, 'connection'>): BridgeSetup {
    bridge ??= startBridge()
    bridge.port.postMessage({ ...request, connection: this.number }, request.port ? [request.port] : [])
    return bridge
  }
}

/** Buffers cross between threads as plain byte arrays. */
export function asBuffer(value: unknown): unknown {
  return value instanceof Uint8Array ? bufferOf(value) : value
}

/** All the stores of a thread share one, which never keeps the process alive, even with a client that hangs. */
function startBridge(): BridgeSetup {
  const { port1, port2 } = new MessageChannel()
  const signal = new Int32Array(new SharedArrayBuffer(4))
  const workerData: BridgeSetup = { port: port2, signal }
  new Worker(builtFile('driver-worker.js'), {
    workerData,
    transferList: [port2],
    execArgv: [],
    env: SHARE_ENV,
  }).unref()
  return { port: port1, signal }
}
