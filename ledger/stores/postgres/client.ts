import pg from 'pg'
import { type Address, knownOptions } from '../server/address.ts'
import { STATEMENTS } from './statements.ts'

const OPTIONS = [
  ...['host', 'port', 'user', 'password', 'options', 'application_name'],
  ...['ssl', 'sslmode', 'sslcert', 'sslkey', 'sslrootcert', 'sslnegotiation', 'uselibpqcompat'],
]

/** One connection, which runs its queries one after another. */
export class Client {
  readonly pg: pg.Client
  private last: Promise<unknown> = Promise.resolve()

  constructor(private readonly address: Address) {
    const { login, place } = address
    const query = new URLSearchParams([...knownOptions(address, OPTIONS)])
    const connectionString = `postgres://${login && `${login}@`}${place}${place.includes('/') ? '' : '/'}?${query}`
    this.pg = new pg.Client({ connectionString, fallback_application_name: 'antelog', keepAlive: true })
  }

  query<Row extends object>(query: string | pg.QueryConfig): Promise<Row[]> {
    return this.inOrder(async () => (await this.pg.query<Row>(query)).rows)
  }

  /** A prepared statement, for this ledger. */
  run<Row extends object>(name: keyof typeof STATEMENTS, ...values: unknown[]): Promise<Row[]> {
    return this.query({ name, text: STATEMENTS[name], values: [this.address.ledger, ...values] })
  }

  /**
   * The messages of a `COPY … TO STDOUT`, one for each row, as `take` makes of them. It must copy what it keeps.
   * The client can get bytes in no other way but as hex, which is far slower.
   */
  copyOut<Row>(statement: string, take: (message: Buffer) => Row): Promise<Row[]> {
    return this.inOrder(
      () =>
        new Promise((resolve, reject) => {
          const rows: Row[] = []
          const query = new pg.Query(statement).on('error', reject).on('end', () => resolve(rows))
          this.pg.query(
            Object.assign(query, {
              handleCopyData: ({ chunk }: { chunk: Buffer }) => rows.push(take(chunk)),
            }),
          )
        }),
    )
  }

  close(): void {
    this.pg.end().catch(() => {})
    this.pg.connection.stream.destroy()
  }

  private inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work)
    this.last = result.catch(() => {})
    return result
  }
}
