import './groups.css'
import { ArrowLeft, CheckCheck, EyeOff, MessagesSquare, Pin, Users } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { Composer } from '../composer/Composer.tsx'
import { PostList } from '../feed/PostList.tsx'
import { Button, IconButton } from '../kit/Button.tsx'
import { Details } from '../kit/Details.tsx'
import { Page } from '../kit/Page.tsx'
import { Avatar } from '../kit/people.tsx'
import { Await, Boundary, Empty, Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith, usePull } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { GroupView } from '../lib/types.ts'
import { PostCard } from '../post/PostCard.tsx'
import { CountOffers, GroupCounts } from '../tallies/GroupCounts.tsx'
import { RichText } from '../text/RichText.tsx'
import { Directories, DirectoryOffer } from './Directories.tsx'
import { GroupMenu, OpenLinks, showLink } from './GroupMenu.tsx'
import { AddFriend, Requests, showMembers } from './Members.tsx'
import { Protection } from './Protection.tsx'
import { headcount } from './words.ts'

function Warnings({ group }: { group: GroupView }): ReactNode {
  const { member, own, problem } = group
  return (
    <>
      {problem === 'forked' && (
        <Note caution>
          {t(
            'This group was changed in two places at once. Nothing is sent or received until an administrator’s Kith is open, which puts it right by itself.',
          )}
        </Note>
      )}
      {problem && problem !== 'forked' && (
        <Note caution>
          {t(
            'Kith refused the latest change to this group, because it is not signed or does not follow from what you have seen. Nothing is sent or received until the administrator puts it right.',
          )}
        </Note>
      )}
      {!member && !own && (
        <Note caution>{t('You are no longer a member. You keep the posts that you could read before.')}</Note>
      )}
    </>
  )
}

function Pinned({ post }: { post: string }): ReactNode {
  const { data, isError } = useKith('posts.get', { post })
  if (!data || isError) return null
  return (
    <section className="pinned" aria-label={t('Pinned')}>
      <p className="byline hint">
        <Pin />
        {t('Pinned')}
      </p>
      <Boundary>
        <PostCard post={data} />
      </Boundary>
    </section>
  )
}

function Body({ group }: { group: GroupView }): ReactNode {
  const source = useMemo(() => ({ method: 'groups.feed', input: { group: group.id } }) as const, [group.id])
  const empty =
    group.own && !group.member ? (
      <Empty
        icon={EyeOff}
        title={t('You cannot read this group')}
        detail={t('You run it without being a member. If you join, everyone will see you on the list.')}
      />
    ) : (
      <Empty icon={MessagesSquare} title={t('No posts yet')} />
    )
  return (
    <>
      <section className="card section" aria-label={t('About this group')}>
        {(group.picture ?? group.description) && (
          <div className="group-about">
            {group.picture && <Avatar person={{ ...group, avatar: group.picture }} size="large" />}
            <RichText text={group.description} folded />
          </div>
        )}
        <Protection group={group} />
        <div className="row">
          <Button icon={Users} onPress={() => showMembers(group)}>
            {t('Members')}
          </Button>
          {group.own && <AddFriend group={group} />}
          {group.own && <Button onPress={() => showLink(group)}>{t('Invite by link')}</Button>}
          {group.unread > 0 && (
            <Button
              kind="quiet"
              icon={CheckCheck}
              onPress={() => act(call('groups.markRead', { group: group.id }))}
            >
              {t('Mark all as read')}
            </Button>
          )}
        </div>
        {group.own && (
          <Details summary={t('More for this group')}>
            <CountOffers group={group} />
            <DirectoryOffer group={group} />
          </Details>
        )}
      </section>
      <Directories group={group} />
      <Warnings group={group} />
      {group.own && <Requests group={group} />}
      {group.own && <OpenLinks group={group} />}
      {group.pinned.map((post) => (
        <Pinned key={post} post={post} />
      ))}
      <GroupCounts group={group} />
      {group.member && <Composer group={group} />}
      <PostList source={source} empty={empty} />
    </>
  )
}

export function GroupPage({ id }: { id: string }): ReactNode {
  const query = useKith('groups.get', { group: id })
  usePull('groups.get', { group: id })
  const group = query.data
  return (
    <Page
      title={group?.name ?? t('Group')}
      lead={group && headcount(group)}
      before={<IconButton label={t('All groups')} icon={ArrowLeft} onPress={() => go('groups')} />}
      actions={group && <GroupMenu group={group} />}
    >
      <Await query={query}>{(found) => <Body group={found} />}</Await>
    </Page>
  )
}
