import { render } from 'preact'
import { App } from './app.tsx'
import { IS_REPORT, takeToken } from './source.ts'

if (!IS_REPORT) takeToken()
render(<App />, document.body.appendChild(document.createElement('div')))
