// The entry of a process that lists a zip's files as JSON. Stores are synchronous, and the zip library is not.
import { openPromise } from 'yauzl'
import { messageOf } from '../../../events/errors.ts'
import { LIMITS } from '../../../events/limits.ts'
import type { Listing, ZipEntry } from './zip.ts'

const [FILE_KIND, REGULAR, FOLDER] = [0o170000, 0o100000, 0o040000]
const [STORED, DEFLATED] = [0, 8]

/** The library itself refuses a path that is absolute or holds `..`. */
async function list(path: string): Promise<ZipEntry[]> {
  const zip = await openPromise(path)
  if (zip.entryCount > LIMITS.bundleFiles) throw new Error(`it lists more than ${LIMITS.bundleFiles} files`)
  const entries: ZipEntry[] = []
  for await (const entry of zip.eachEntry()) {
    const { fileName: name, compressedSize, uncompressedSize: size, compressionMethod } = entry
    const kind = (entry.externalFileAttributes >>> 16) & FILE_KIND
    if (![0, REGULAR, FOLDER].includes(kind)) throw new Error(`${name} is a link or a device, and not a file`)
    if (entry.isEncrypted() || ![STORED, DEFLATED].includes(compressionMethod))
      throw new Error(`${name} is encrypted, or packed by another method than deflate`)
    const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true })
    entries.push({ name, start, compressedSize, size, isDeflated: compressionMethod === DEFLATED })
  }
  return entries
}

const listing: Listing = await list(process.argv[2]!).then(
  (entries) => ({ entries }),
  (error) => ({ fault: messageOf(error).slice(0, 500) }),
)
process.stdout.write(JSON.stringify(listing))
