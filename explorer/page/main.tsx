import { render } from 'preact'
import { App } from './app.tsx'
import { takeToken } from './ask.ts'
import { IS_REPORT } from './report-file.ts'

if (!IS_REPORT) takeToken()
render(<App />, document.body.appendChild(document.createElement('div')))
