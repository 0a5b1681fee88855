import { Bookmark, BookmarkX } from 'lucide-react'
import type { Action } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'

/** The entry in a post's menu. */
export function useBookmarkAction(post: string): Action {
  const isSaved = useKith('bookmarks.ids', {}).data?.includes(post) ?? false
  return {
    label: isSaved ? t('Remove bookmark') : t('Bookmark'),
    icon: isSaved ? BookmarkX : Bookmark,
    run: () =>
      act(call('bookmarks.set', { post, saved: !isSaved }), isSaved ? undefined : t('Saved to Bookmarks.')),
  }
}
