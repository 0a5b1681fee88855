// Builds the desktop packages once for the whole tier. KITH_KEEP_PACKAGE=1 uses those that are already in release/.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { ROOT } from '../../app/launcher/setup.js'

export function setup() {
  if (process.env.KITH_KEEP_PACKAGE === '1') return
  execFileSync(process.execPath, [join(ROOT, 'app/package/package.js')], { maxBuffer: Infinity })
}
