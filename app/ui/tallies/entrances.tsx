/** Where other screens lead to polls and reports. The rest loads when it is first shown. */
import { ChartBar, Flag } from 'lucide-react'
import { lazy, Suspense, type ReactNode } from 'react'
import { IconButton } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import type { Action } from '../kit/menus.tsx'
import { Loading } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import type { Destination, PostView } from '../lib/types.ts'

const NewPoll = lazy(async () => ({ default: (await import('./NewPoll.tsx')).NewPoll }))
const ReportPost = lazy(async () => ({ default: (await import('./ReportPost.tsx')).ReportPost }))
const PollBox = lazy(async () => ({ default: (await import('./PollBox.tsx')).PollBox }))
const OpenPollBox = lazy(async () => ({ default: (await import('./OpenPollBox.tsx')).OpenPollBox }))

export function PollButton({ place }: { place: Destination }): ReactNode {
  const open = (): void => showDialog(t('New poll'), <NewPoll place={place} />, 'wide')
  return <IconButton label={t('New poll')} icon={ChartBar} onPress={open} />
}

export function Poll({ post }: { post: PostView }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      {post.openPoll ? (
        <OpenPollBox poll={post.openPoll} isOwn={post.own !== null} />
      ) : (
        <PollBox post={post} />
      )}
    </Suspense>
  )
}

export function reportAction(post: string, group: string): Action {
  const run = (): void => showDialog(t('Report this post?'), <ReportPost post={post} group={group} />)
  return { label: t('Report'), icon: Flag, run }
}
