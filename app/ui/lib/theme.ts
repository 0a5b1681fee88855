import { Store } from './store.ts'

export type Theme = 'system' | 'light' | 'dark'

// It is kept outside the encrypted store, because the unlock screen needs it.
const saved = localStorage.getItem('theme')
export const theme = new Store<Theme>(saved === 'light' || saved === 'dark' ? saved : 'system')

export function applyTheme(chosen = theme.get()): void {
  document.documentElement.dataset.theme = chosen
  localStorage.setItem('theme', chosen)
  theme.set(chosen)
}
