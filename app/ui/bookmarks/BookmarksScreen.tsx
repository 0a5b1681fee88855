import { Bookmark } from 'lucide-react'
import type { ReactNode } from 'react'
import { PostList } from '../feed/PostList.tsx'
import { Page } from '../kit/Page.tsx'
import { Empty } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'

export default function BookmarksScreen(): ReactNode {
  const detail = t('Choose Bookmark in a post’s menu. Only you see your bookmarks, on all your devices.')
  return (
    <Page title={t('Bookmarks')}>
      <PostList
        source={{ method: 'bookmarks.list', input: {} }}
        empty={<Empty icon={Bookmark} title={t('No bookmarks yet')} detail={detail} />}
      />
    </Page>
  )
}
