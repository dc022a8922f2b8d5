// The entry of the thread on which the servers' clients run. Neither client is loaded until it is used.
import { workerData } from 'node:worker_threads'
import { AntelogError, messageOf, reportError } from '../../../events/errors.ts'
import type { Address, ServerKind } from './address.ts'
import { asBuffer, type BridgeSetup, type Reply, type Request } from './bridge.ts'
import type { Driver, DriverModule } from './driver.ts'

const MODULES: Record<ServerKind, () => Promise<DriverModule>> = {
  postgres: () => import('../postgres/driver.ts'),
  kurrentdb: () => import('../kurrentdb/driver.ts'),
}

const { port, signal } = workerData as BridgeSetup
const connections = new Map<number, { driver: Driver; module: DriverModule }>()

function signalLife(): void {
  Atomics.add(signal, 0, 1)
  Atomics.notify(signal, 0)
}

async function answer({ connection, method, args }: Request): Promise<Reply> {
  const { driver, module } = connections.get(connection) ?? {}
  try {
    if (method === 'load') return { value: await load(connection, args[0] as Address) }
    if (method === 'close') connections.delete(connection)
    const call = driver?.[method]
    return { value: call && (await Reflect.apply(call, driver, args.map(asBuffer))) }
  } catch (error) {
    const report = { ...reportError(error, 'store-failed'), isTransient: false }
    const isClients = module && error instanceof Error && !(error instanceof AntelogError)
    return { failure: isClients ? { ...report, ...module.explain(error) } : report }
  }
}

async function load(connection: number, address: Address): Promise<void> {
  const module = await MODULES[address.kind]().catch((error) => {
    throw new AntelogError('store-failed', `its client cannot be loaded: ${messageOf(error)}`)
  })
  connections.set(connection, { module, driver: module.createDriver(address, signalLife) })
}

/** Bytes that have their memory to themselves are handed over without a copy. */
function transferable(reply: Reply): ArrayBuffer[] {
  const value = 'value' in reply && reply.value
  return value instanceof Uint8Array && value.length > 0 && value.length === value.buffer.byteLength
    ? [value.buffer as ArrayBuffer]
    : []
}

port.on('message', async (request: Request) => {
  const reply = await answer(request)
  request.port?.postMessage(reply)
  if (request.id === undefined) return
  port.postMessage({ ...reply, id: request.id }, transferable(reply))
  signalLife()
})

// KurrentDB's client leaves rejections unhandled when a connection breaks. The call itself fails or times out.
process.on('uncaughtException', () => {})
