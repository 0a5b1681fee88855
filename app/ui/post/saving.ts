import { useMutation, type UseMutationResult } from '@tanstack/react-query'
import { complain, tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { withShell } from '../lib/node.ts'

/** One file is saved under a name of the person's choice, and several into a folder. */
export function useSave(): UseMutationResult<void, unknown, { id: string }[]> {
  return useMutation({
    async mutationFn(files) {
      const count = await withShell((shell) => shell.saveAttachments(files.map(({ id }) => id)))
      // A browser shows its own downloads, and Kith does not hear how they end.
      if (count > 1 && (await withShell((shell) => shell.state())).desktop)
        tell(t('Saved {count} files.', { count }))
    },
    onError: complain,
  })
}
