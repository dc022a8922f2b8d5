// Serves the model over KurrentDB's own gRPC protocol, so that the real client can be run against it.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import grpc from '@grpc/grpc-js'
import { serve } from './helper.ts'
import { Database, type Expected, MAX_APPEND_BYTES, type Proposed, type Recorded } from './kurrentdb-model.ts'

export interface DoubleSetup {
  /** Whether to advertise `batchappend`, which makes the client use it. */
  batchAppend: boolean
  /** With it, the double speaks TLS and wants this login. */
  secure?: { keyFile: string; certFile: string; login: string }
}

const setup: DoubleSetup = JSON.parse(process.argv[2]!)
const require = createRequire(createRequire(import.meta.url).resolve('@kurrent/kurrentdb-client'))
const stubs = (name: string) => require(`../generated/kurrentdb/protocols/v1/${name}`)
const { AppendResp, BatchAppendResp, DeleteResp, ReadResp, TombstoneResp } = stubs('streams_pb')
const shared = stubs('shared_pb')
const features = stubs('serverfeatures_pb')
const { Any } = require('google-protobuf/google/protobuf/any_pb')

const database = new Database().setMaxListeners(0)
const nameOf = (options: any): string =>
  Buffer.from(options.getStreamIdentifier().getStreamName_asU8()).toString()
const identifierOf = (stream: string) => new shared.StreamIdentifier().setStreamName(Buffer.from(stream))

function failure(code: grpc.status, details: string, trailers: Record<string, string>) {
  const metadata = new grpc.Metadata()
  for (const [key, value] of Object.entries(trailers)) metadata.set(key, value)
  return { code, details, metadata }
}

const deleted = (stream: string) =>
  failure(grpc.status.FAILED_PRECONDITION, `Event stream '${stream}' is deleted.`, {
    exception: 'stream-deleted',
    'stream-name': stream,
  })

function proposedOf(message: any): Proposed {
  const notes = message.getMetadataMap()
  return {
    id: message.getId().getString(),
    type: notes.get('type'),
    contentType: notes.get('content-type'),
    data: Buffer.from(message.getData_asU8()),
    metadata: Buffer.from(message.getCustomMetadata_asU8()),
  }
}

function expectedOf(options: any, revision: string): Expected {
  return options.hasAny() ? 'any' : options.hasNoStream() ? 'no-stream' : Number(revision)
}

function responseOf(
  stream: string,
  { id, type, contentType, data, metadata, revision, createdMs }: Recorded,
) {
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(id))
    .setStreamIdentifier(identifierOf(stream))
    .setStreamRevision(`${revision}`)
    .setData(data)
    .setCustomMetadata(metadata)
  event.getMetadataMap().set('type', type).set('content-type', contentType).set('created', `${createdMs}0000`)
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(event).setNoPosition(new shared.Empty()))
}

function append(call: any, reply: any): void {
  const requests: any[] = []
  call.on('data', (request: any) => requests.push(request))
  call.on('end', async () => {
    // Node ends the requests of a broken connection too, and only then marks the call.
    await setTimeout(1)
    if (call.cancelled) return
    const options = requests.shift().getOptions()
    const events = requests.map((request) => proposedOf(request.getProposedMessage()))
    const result = database.append(nameOf(options), expectedOf(options, options.getRevision()), events)
    if ('revision' in result)
      return reply(
        null,
        new AppendResp().setSuccess(new AppendResp.Success().setCurrentRevision(`${result.revision}`)),
      )
    if (result.fault === 'tombstoned') return reply(deleted(nameOf(options)))
    if (result.fault === 'too-large') {
      const trailers = {
        exception: 'maximum-append-size-exceeded',
        'maximum-append-size': `${MAX_APPEND_BYTES}`,
      }
      return reply(failure(grpc.status.INVALID_ARGUMENT, 'Maximum Append Size Exceeded.', trailers))
    }
    const wrong = new AppendResp.WrongExpectedVersion()
    if (result.current !== undefined) wrong.setCurrentRevision(`${result.current}`)
    reply(null, new AppendResp().setWrongExpectedVersion(wrong))
  })
}

function batchAppend(call: any): void {
  const open = new Map<string, any[]>()
  call.on('end', () => call.end())
  call.on('data', (request: any) => {
    const id = request.getCorrelationId()
    const requests = open.getOrInsert(id.getString(), [])
    requests.push(request)
    if (!request.getIsFinal()) return
    open.delete(id.getString())
    const options = requests[0].getOptions()
    const events = requests.flatMap((part) => part.getProposedMessagesList().map(proposedOf))
    const result = database.append(nameOf(options), expectedOf(options, options.getStreamPosition()), events)
    const response = new BatchAppendResp()
      .setCorrelationId(id)
      .setStreamIdentifier(options.getStreamIdentifier())
    if ('revision' in result)
      return void call.write(
        response.setSuccess(new BatchAppendResp.Success().setCurrentRevision(`${result.revision}`)),
      )
    const type = {
      conflict: 'WrongExpectedVersion',
      tombstoned: 'StreamDeleted',
      'too-large': 'MaximumAppendSizeExceeded',
    }[result.fault]
    const details = new Any()
    details.pack(new shared[type]().serializeBinary(), `event_store.client.${type}`)
    call.write(response.setError(new (stubs('status_pb').Status)().setDetails(details)))
  })
}

function read(call: any): void {
  const options = call.request.getOptions()
  const where = options.getStream()
  const stream = nameOf(where)
  if (database.isTombstoned(stream)) return void call.emit('error', deleted(stream))
  const from = where.hasEnd() ? Infinity : where.hasStart() ? 0 : Number(where.getRevision())
  if (options.hasSubscription()) return subscribe(call, stream, where.hasRevision() ? from + 1 : from)
  const events = database.read(stream, from, Number(options.getCount()), options.getReadDirection() === 1)
  if (!events)
    call.write(
      new ReadResp().setStreamNotFound(
        new ReadResp.StreamNotFound().setStreamIdentifier(identifierOf(stream)),
      ),
    )
  for (const event of events ?? []) call.write(responseOf(stream, event))
  call.end()
}

function subscribe(call: any, stream: string, from: number): void {
  let next = from
  const send = () => {
    for (const event of database.read(stream, next, Infinity, false) ?? []) {
      call.write(responseOf(stream, event))
      next = event.revision + 1
    }
  }
  call.write(
    new ReadResp().setConfirmation(
      new ReadResp.SubscriptionConfirmation().setSubscriptionId(crypto.randomUUID()),
    ),
  )
  send()
  database.on(stream, send)
  call.on('cancelled', () => database.off(stream, send))
}

function withLogin(handle: (call: any, reply: any) => void) {
  const wanted = setup.secure && `Basic ${Buffer.from(setup.secure.login).toString('base64')}`
  return (call: any, reply: any) => {
    if (!wanted || call.metadata.get('authorization')[0] === wanted) return handle(call, reply)
    const refusal = failure(grpc.status.UNAUTHENTICATED, 'Unauthenticated', {})
    return reply ? reply(refusal) : call.emit('error', refusal)
  }
}

const server = new grpc.Server()
server.addService(stubs('serverfeatures_grpc_pb').ServerFeaturesService, {
  getSupportedMethods(_call: any, reply: any) {
    const methods = [
      'read',
      'append',
      'delete',
      'tombstone',
      ...(setup.batchAppend ? ['batchappend'] : []),
    ].map((name) =>
      new features.SupportedMethod().setServiceName('event_store.client.streams.streams').setMethodName(name),
    )
    reply(null, new features.SupportedMethods().setEventStoreServerVersion('25.0.0').setMethodsList(methods))
  },
})
server.addService(stubs('streams_grpc_pb').StreamsService, {
  read: withLogin(read),
  append: withLogin(append),
  ...(setup.batchAppend && { batchAppend: withLogin(batchAppend) }),
  delete: withLogin((call, reply) => {
    database.softDelete(nameOf(call.request.getOptions()))
    reply(null, new DeleteResp())
  }),
  tombstone: withLogin((call, reply) => {
    database.tombstones.add(nameOf(call.request.getOptions()))
    reply(null, new TombstoneResp())
  }),
})

const { secure } = setup
const credentials = secure
  ? grpc.ServerCredentials.createSsl(null, [
      { private_key: readFileSync(secure.keyFile), cert_chain: readFileSync(secure.certFile) },
    ])
  : grpc.ServerCredentials.createInsecure()
serve(await promisify(server.bindAsync.bind(server))('127.0.0.1:0', credentials), () => {})
