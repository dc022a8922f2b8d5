// A network between a client and its server that fails on order.
import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { serve } from './helper.ts'

/** The first three strike once, at the next request that holds `marker`. The others last until `heal`. */
export type Fault = 'lose-request' | 'lose-reply' | 'delay-request' | 'hang' | 'down' | 'heal'

const target = JSON.parse(process.argv[2]!)
const sockets = new Set<Socket>()
let order: { fault: Fault; marker?: string; forMs?: number } = { fault: 'heal' }

const proxy = createServer({ noDelay: true }, (client) => {
  if (order.fault === 'down') return void client.resetAndDestroy()
  const server = connect({ ...target, noDelay: true })
  let isMute = false
  let delayed: Buffer[] | undefined
  for (const socket of [client, server]) {
    sockets.add(socket.on('error', () => {}))
    socket.on('close', () => {
      sockets.delete(socket)
      if (!delayed) (socket === client ? server : client).end()
    })
  }
  server.on('data', (bytes) => isMute || order.fault === 'hang' || client.write(bytes))
  client.on('data', (bytes) => {
    const { fault, marker, forMs } = order
    if (marker && bytes.includes(marker)) {
      order = { fault: 'heal' }
      if (fault === 'lose-request') return void client.destroy()
      isMute = true
      if (fault === 'delay-request') {
        delayed = []
        setTimeout(() => server.end(Buffer.concat(delayed!)), forMs)
      }
    }
    if (delayed) delayed.push(bytes)
    else if (fault !== 'hang') server.write(bytes)
  })
})

await once(proxy.listen(0, '127.0.0.1'), 'listening')
serve((proxy.address() as AddressInfo).port, (given) => {
  if (given.fault === 'down' || order.fault === 'hang') for (const socket of sockets) socket.destroy()
  order = given
  if (given.fault === 'down' && given.forMs)
    setTimeout(() => Object.assign(given, { fault: 'heal' }), given.forMs)
})
