import './styles/index.css'
import { QueryClientProvider } from '@tanstack/react-query'
import { I18nProvider, isRTL } from 'react-aria-components'
import { createRoot } from 'react-dom/client'
import { followCommands } from './lib/commands.ts'
import { language, locale } from './lib/language.ts'
import { quietly, withShell } from './lib/node.ts'
import { ignoreDoubleClicks } from './lib/presses.ts'
import { followChanges, queries } from './lib/queries.ts'
import { applyTheme } from './lib/theme.ts'
import { App } from './shell/App.tsx'
import { takeHeadStart } from './shell/head-start.ts'

document.documentElement.lang = locale
document.documentElement.dir = isRTL(locale) ? 'rtl' : 'ltr'
applyTheme()
followChanges()
followCommands()
takeHeadStart()
quietly(withShell((shell) => shell.setLanguage(language)))
ignoreDoubleClicks()

// A file dropped beside a drop zone must not replace the page.
for (const type of ['dragover', 'drop'] as const) {
  window.addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault()
  })
}

createRoot(document.getElementById('root') ?? document.body).render(
  <I18nProvider locale={locale}>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </I18nProvider>,
)
