const URL_CREDENTIALS = /([a-z][a-z0-9+.-]{0,30}:\/\/)[^\s/?#]*@/gi
const SECRET_PARAMETER =
  /([?&;][\w.-]{0,40}(?:password|passwd|pwd|secret|token|key|signature|sig)=)[^\s&#]*/gi

/** Text with the credentials of any URL in it removed. */
export function redact(text: string): string {
  return text.replace(URL_CREDENTIALS, '$1***@').replace(SECRET_PARAMETER, '$1***')
}
