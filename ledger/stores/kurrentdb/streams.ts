import {
  BACKWARDS,
  type BinaryEventData,
  END,
  KurrentDBClient,
  NO_STREAM,
  type ReadStreamOptions,
  StreamDeletedError,
  type StreamMetadata,
  StreamNotFoundError,
  WrongExpectedVersionError,
} from '@kurrent/kurrentdb-client'
import { bufferOf } from '../../../events/bytes.ts'
import { messageOf } from '../../../events/errors.ts'
import { type Address, knownOptions, wrongUrl } from '../server/address.ts'

const OPTIONS = [
  'tls',
  'tlsVerifyCert',
  'tlsCAFile',
  'userCertFile',
  'userKeyFile',
  'nodePreference',
  'maxDiscoverAttempts',
  'discoveryInterval',
  'gossipTimeout',
  'keepAliveInterval',
  'keepAliveTimeout',
  'connectionName',
]
const DEFAULTS: [string, string][] = [
  // The bridge gives each call its time limit. The client's own must not come first.
  ['defaultDeadline', `${24 * 3600 * 1000}`],
  // The client sleeps this long before its first read, even where there is nothing to discover.
  ['discoveryInterval', '10'],
]

export interface Stored<Metadata = unknown> {
  readonly revision: number
  readonly createdMs: number
  readonly data: Buffer
  readonly metadata: Metadata | undefined
}

export interface Proposed {
  readonly id: string
  readonly type: string
  readonly data: Uint8Array
  readonly metadata?: object
}

/** The few calls that a ledger needs of KurrentDB's client, made safely. */
export class Streams {
  readonly client: KurrentDBClient
  /** Reads go through a native client, which would not decode the login in the connection string. */
  private readonly reading: Pick<ReadStreamOptions, 'credentials'>

  constructor(
    address: Address,
    readonly onProgress: () => void,
  ) {
    const { scheme, login, place } = address
    const options = knownOptions(address, OPTIONS)
    if (login && options.get('tls')?.trim() === 'false')
      throw wrongUrl(
        'has both a login and tls=false, which would send the password in clear. Drop one of the two',
      )
    const query = [...new Map([...DEFAULTS, ...options])].map(
      ([name, value]) => `${name}=${encodeURIComponent(value)}`,
    )
    const [user = '', ...password] = login.split(':').map(decodeURIComponent)
    const credentials = login && `${encodeURIComponent(user)}:${encodeURIComponent(password.join(':'))}@`
    if (login && !(user && password.join('')))
      throw wrongUrl('has a login that lacks its user or its password')
    this.reading = login ? { credentials: { username: user, password: password.join(':') } } : {}
    try {
      this.client = KurrentDBClient.connectionString(
        `${scheme.replace('esdb', 'kurrentdb')}://${credentials}${place}?${query.join('&')}`,
      )
    } catch (error) {
      throw wrongUrl(`has a wrong option: ${messageOf(error).replace(/ at position \d+|\.$/g, '')}`)
    }
  }

  async close(): Promise<void> {
    // `dispose` leaves the channel open, and the next client would be given its connection, even one that hangs.
    // biome-ignore lint/complexity/useLiteralKeys: the member is protected
    const channel = this.client['getChannel']()
    await Promise.all([this.client.dispose(), channel.then((open) => open.close())])
  }

  /** Nothing where the stream is absent or was deleted. */
  async read<Metadata>(stream: string, options: ReadStreamOptions): Promise<Stored<Metadata>[] | undefined> {
    const events: Stored<Metadata>[] = []
    try {
      for await (const { event } of this.client.readStream(stream, { ...options, ...this.reading })) {
        const { revision, created, data, metadata } = event!
        const bytes = data instanceof Uint8Array ? bufferOf(data) : Buffer.from(JSON.stringify(data))
        events.push({
          revision: Number(revision),
          createdMs: created.getTime(),
          data: bytes,
          metadata: metadata as Metadata,
        })
      }
    } catch (error) {
      if (error instanceof StreamNotFoundError || error instanceof StreamDeletedError) return undefined
      throw error
    }
    return events
  }

  async last<Metadata>(stream: string): Promise<Stored<Metadata> | undefined> {
    return (await this.read<Metadata>(stream, { direction: BACKWARDS, fromRevision: END, maxCount: 1 }))?.[0]
  }

  /** A stream that was deleted for good has none left, and counts as truncated. */
  async metadata(stream: string): Promise<StreamMetadata> {
    try {
      return (await this.client.getStreamMetadata(stream, this.reading)).metadata ?? {}
    } catch (error) {
      if (error instanceof StreamDeletedError) return { truncateBefore: Number.POSITIVE_INFINITY }
      throw error
    }
  }

  /** Whether the stream was deleted or truncated. A soft delete is a truncation of all events. */
  async wasCut(stream: string): Promise<boolean> {
    return Number((await this.metadata(stream)).truncateBefore) > 0
  }

  /**
   * Appends atomically after the event at `revision`, or to a new stream.
   * Gives the last revision written, or nothing where the stream had moved on.
   */
  async append(
    stream: string,
    revision: number | undefined,
    events: readonly Proposed[],
  ): Promise<number | undefined> {
    try {
      const streamState = revision === undefined ? NO_STREAM : BigInt(revision)
      const { nextExpectedRevision } = await this.client.appendToStream(stream, events.map(asBinary), {
        streamState,
      })
      return Number(nextExpectedRevision)
    } catch (error) {
      if (error instanceof WrongExpectedVersionError) return undefined
      throw error
    }
  }
}

/** As JSON, the client would parse the bytes and write them anew. */
export function asBinary({ id, type, data, metadata }: Proposed): BinaryEventData {
  return { id, type, data, metadata, contentType: 'application/octet-stream' } as BinaryEventData
}
