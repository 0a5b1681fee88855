import { translateKit } from '../../locales/recovery-kit.ts'
import { confirm } from '../kit/dialogs.tsx'
import { fromNode, t } from '../lib/i18n.ts'
import { call, withShell } from '../lib/node.ts'

async function save(name: string, heading = ''): Promise<void> {
  const kit = new TextEncoder().encode(heading + translateKit(await call('identity.kit', {}), fromNode))
  await withShell((shell) => shell.saveFile(name, kit))
}

/** Asks first if the kit would not do what a person expects of it. */
export async function saveKit(isDemo: boolean): Promise<void> {
  if (isDemo) {
    const warning = t(
      'This is the kit of a fictional person in the demo town. It brings back nothing of yours.',
    )
    return confirm(t('This is not your kit'), warning, t('Save it anyway'), () =>
      save('kith-demo-kit.txt', `${warning}\n\n`),
    )
  }
  const saveOwn = (): Promise<void> => save('kith-recovery-kit.txt')
  if ((await call('identity.kitPeers', {})) > 0) return saveOwn()
  confirm(
    t('This kit is not complete yet'),
    t(
      'It names no other device, so to come back you would need a friend’s invite as well. Save it again once you have a friend.',
    ),
    t('Save it anyway'),
    saveOwn,
  )
}
