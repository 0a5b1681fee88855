import { Bell, Copy, History, Image, KeyRound, LogIn, LogOut, Pencil, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { LinkReach } from '../connect/LinkReach.tsx'
import { OpenInvites } from '../friends/OpenInvites.tsx'
import { Button } from '../kit/Button.tsx'
import { ask, confirm, showDialog } from '../kit/dialogs.tsx'
import { Field, Segments } from '../kit/fields.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { Await } from '../kit/states.tsx'
import { act, copy } from '../kit/toasts.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { AlertLevel, GroupView } from '../lib/types.ts'
import { showAbout } from './About.tsx'

function Link({ group }: { group: string }): ReactNode {
  const link = useKith('groups.link', { group }, { fresh: true })
  return (
    <Await query={link}>
      {({ invite, expires, ...reach }) => (
        <>
          <Field
            label={t('Group link')}
            hint={t('Until {date}, anyone who has it can ask to join. You approve each request.', {
              date: intl.formatDate(expires, { dateStyle: 'long' }),
            })}
            value={invite}
            isReadOnly
          />
          <LinkReach link={reach} renew={link.refetch} />
          <div className="form-actions">
            <Button kind="primary" icon={Copy} onPress={() => copy(invite)}>
              {t('Copy')}
            </Button>
          </div>
        </>
      )}
    </Await>
  )
}

export function OpenLinks({ group: { id: group } }: { group: GroupView }): ReactNode {
  return (
    <OpenInvites
      title={t('Open links')}
      lead={t('Whoever has one of these can ask to join.')}
      invites={useKith('groups.invites', { group }).data ?? []}
      cancel={({ id }) => call('groups.cancelLink', { group, link: id })}
    />
  )
}

export function showLink({ id }: GroupView): void {
  showDialog(t('Invite by link'), <Link group={id} />)
}

function askToRecreate({ id }: GroupView): void {
  confirm(
    t('Make new keys?'),
    t('Members and posts stay. Do this if Kith says that the group’s keys are damaged.'),
    t('Make new keys'),
    () => call('groups.recreateKeys', { group: id }),
  )
}

function askToDelete({ id, name }: GroupView): void {
  confirm(
    t('Delete {name} for everyone?', { name: isolate(name) }),
    t(
      'The group and all its posts leave every member’s device. This cannot be undone. An old Kith keeps the posts.',
    ),
    t('Delete the group'),
    () => call('groups.delete', { group: id }).then(() => go('groups')),
  )
}

const LEVELS: { value: AlertLevel; label: string }[] = [
  { value: 'all', label: t('Every post') },
  { value: 'mentions', label: t('Mentions and replies') },
  { value: 'off', label: t('Nothing') },
]

function Alerts({ group }: { group: string }): ReactNode {
  const level = useKith('groups.get', { group }).data?.alerts ?? null
  return (
    <>
      <Segments
        label={t('Tell me of')}
        options={LEVELS}
        value={level}
        onChange={(next) => act(call('groups.setAlerts', { group, level: next }))}
      />
      <p className="hint">
        {t('You are always told when an event that you may go to is changed or called off.')}
      </p>
    </>
  )
}

function askToLeave({ id, name, admins, founder, ...group }: GroupView): void {
  const own = group.own !== null && admins.length === 1 && founder.relation === 'me'
  confirm(
    t('Leave {name}?', { name: isolate(name) }),
    own
      ? t('You will go on running it, but will not see new posts.')
      : t(
          'It leaves your feed, and its keys leave this device. Your posts stay in it, and only an administrator can let you back in.',
        ),
    t('Leave'),
    () => {
      if (!own) go('groups')
      return call('groups.leave', { group: id })
    },
  )
}

function askAboutHistory({ id, sharesHistory }: GroupView): void {
  confirm(
    sharesHistory ? t('Hide history from newcomers?') : t('Share history with newcomers?'),
    sharesHistory
      ? t(
          'Whoever joins from now on sees only later posts. Sharing again will not bring back today’s history.',
        )
      : t('Whoever joins later can read what is posted from now on. Earlier posts stay hidden from them.'),
    sharesHistory ? t('Hide') : t('Share'),
    () => call('groups.shareHistory', { group: id, shares: !sharesHistory }),
  )
}

export function GroupMenu({ group }: { group: GroupView }): ReactNode {
  const { id, name, member, sharesHistory } = group
  const own = group.own !== null
  const rename = (): void =>
    ask(t('Rename the group'), {
      label: t('Name'),
      action: t('Save'),
      initial: name,
      submit: (next) => call('groups.rename', { group: id, name: next }),
    })
  const removePost = (): void =>
    ask(t('Remove a post'), {
      label: t('The post’s id'),
      hint: t('Any member can copy it from the post’s menu, and send it to you.'),
      action: t('Remove'),
      submit: (post) => call('groups.removePost', { group: id, post }),
    })
  const join = (): void => act(call('groups.add', { group: id, who: ['me'] }))
  return (
    <ActionMenu
      label={t('Group options')}
      actions={[
        member && {
          label: t('Notifications'),
          icon: Bell,
          run: () => showDialog(t('Tell me of'), <Alerts group={id} />),
        },
        own && { label: t('Description and picture'), icon: Image, run: () => showAbout(group) },
        own && { label: t('Rename'), icon: Pencil, run: rename },
        own && {
          label: sharesHistory ? t('Hide history from newcomers') : t('Share history with newcomers'),
          icon: History,
          run: () => askAboutHistory(group),
        },
        own && { label: t('Remove a post by its id'), icon: Trash2, run: removePost },
        own && { label: t('Make new keys'), icon: KeyRound, run: () => askToRecreate(group) },
        own && !member
          ? { label: t('Become a member'), icon: LogIn, run: join }
          : { label: t('Leave'), icon: LogOut, danger: true, run: () => askToLeave(group) },
        own && { label: t('Delete the group'), icon: Trash2, danger: true, run: () => askToDelete(group) },
      ]}
    />
  )
}
