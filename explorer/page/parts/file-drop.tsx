import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'

/** Takes a file that is chosen, or dropped anywhere on the page. */
export function FileDrop({
  label,
  accept,
  onFile,
}: {
  label: string
  accept?: string
  onFile(file: File): void
}): JSX.Element {
  useEffect(() => {
    const stopped = new AbortController()
    const take = (event: DragEvent): void => {
      event.preventDefault()
      const file = event.type === 'drop' && event.dataTransfer?.files[0]
      if (file) onFile(file)
    }
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, take, { signal: stopped.signal })
    return () => stopped.abort()
  }, [onFile])
  return (
    <label class="drop">
      {label}
      <input
        type="file"
        accept={accept}
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.[0]) onFile(currentTarget.files[0])
          // So that the same file, edited meanwhile, can be chosen again.
          currentTarget.value = ''
        }}
      />
    </label>
  )
}
