import { Bookmark, CheckCheck, Sprout } from 'lucide-react'
import type { ReactNode } from 'react'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { Composer } from '../composer/Composer.tsx'
import { Button, LinkButton } from '../kit/Button.tsx'
import { Page } from '../kit/Page.tsx'
import { Boundary, Empty, Loading } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useIsJoining, useKith, useShellState } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { StartAtLoginOffer } from '../login/StartAtLogin.tsx'
import { Cautions } from './Cautions.tsx'
import { FirstSteps } from './FirstSteps.tsx'
import { PostList } from './PostList.tsx'
import { HOME } from './usePosts.ts'

function NoPosts(): ReactNode {
  const people = useKith('people.list', {}).data
  const syncing = useKith('status', {}).data?.syncing
  const isJoining = useIsJoining()
  const demo = useShellState().data?.demo
  if (!people) return null
  if (demo) return <Loading label={t('The town is waking up…')} />
  if (people.length > 0 && (syncing || isJoining)) return <Loading label={t('Looking for news…')} />
  return (
    people.length > 0 && (
      <Empty
        icon={Sprout}
        title={t('All quiet')}
        detail={t('Posts appear here as your friends write them. You could go first.')}
      />
    )
  )
}

function MarkAllRead(): ReactNode {
  if (!useKith('unread', {}).data?.feed) return null
  return (
    <Button kind="quiet" icon={CheckCheck} onPress={() => act(call('feed.markRead', {}))}>
      {t('Mark all as read')}
    </Button>
  )
}

export default function FeedScreen(): ReactNode {
  return (
    <Page
      title={t('Home')}
      actions={
        <>
          <MarkAllRead />
          <LinkButton kind="quiet" icon={Bookmark} href={href('bookmarks')}>
            {t('Bookmarks')}
          </LinkButton>
        </>
      }
      aside={<CirclesAside />}
    >
      <Cautions />
      <StartAtLoginOffer />
      <Boundary>
        <Composer />
      </Boundary>
      <FirstSteps />
      <PostList source={HOME} empty={<NoPosts />} />
    </Page>
  )
}
