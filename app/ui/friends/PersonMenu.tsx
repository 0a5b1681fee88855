import './friends.css'
import { Ban, Copy, Rss, ScanEye, ShieldCheck, Tag, UserMinus, Volume2, VolumeX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Input } from '../../../core/api.ts'
import { ask, confirm, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { act, copy } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { go } from '../lib/router.ts'
import type { ContactView } from '../lib/types.ts'

function SafetyNumber({ person }: { person: ContactView }): ReactNode {
  return (
    <>
      <p className="muted">
        {t(
          'Compare this with {name}, in person or on a call. If you both see the same number, nobody is between you.',
          { name: isolate(person.name) },
        )}
      </p>
      <p className="safety-number" dir="ltr">
        {person.safetyNumber?.match(/\d{5}/g)?.map((group, at) => (
          <span key={at}>{group} </span>
        ))}
      </p>
      <Tick
        label={t('We compared it, and it matches')}
        defaultSelected={person.verified}
        onChange={(verified) => act(call('people.update', { who: person.id, verified }))}
      />
    </>
  )
}

export function PersonTags({ person }: { person: ContactView }): ReactNode {
  return (
    <>
      {person.verified && (
        <span className="tag good">
          <ShieldCheck />
          {t('Verified')}
        </span>
      )}
      {person.pending && <span className="tag caution">{t('Waiting for their device')}</span>}
      {person.formerName !== null && (
        <span className="tag caution">{t('Formerly {name}', { name: isolate(person.formerName) })}</span>
      )}
      {person.muted && <span className="tag">{t('Muted')}</span>}
      {person.blocked && <span className="tag">{t('Blocked')}</span>}
    </>
  )
}

export function PersonMenu({ person }: { person: ContactView }): ReactNode {
  const { id: who, relation, muted, blocked } = person
  const name = isolate(person.name)
  const friend = relation === 'friend'
  const update = (change: Omit<Input<'people.update'>, 'who'>): Promise<unknown> =>
    call('people.update', { who, ...change })

  const nickname = (): void =>
    ask(t('A nickname for {name}', { name: isolate(person.ownName) }), {
      label: t('Nickname'),
      hint: t('Only you see it. Leave it empty to use their own name.'),
      action: t('Save'),
      mayBeEmpty: true,
      initial: person.nickname ?? '',
      submit: (text) => update({ nickname: text.trim() || null }),
    })
  const unfriend = (): void =>
    confirm(
      t('Unfriend {name}?', { name }),
      t(
        'They leave all your circles and cannot read what you post to friends from now on. They keep what they could already read, and can still comment on it.',
      ),
      t('Unfriend'),
      () => call('friends.remove', { who }),
    )
  const block = (): void =>
    showDialog(
      t('Block {name}?', { name }),
      <DialogForm danger action={t('Block')} submit={() => Promise.resolve(act(update({ blocked: true })))}>
        <p className="muted">
          {t(
            'This also unfriends them, and hides their posts, comments and messages from you. New comments of theirs on your posts, also in groups, are hidden from everyone, once your Kith has seen them.',
          )}
        </p>
        <p className="muted">
          {t(
            'They keep what they could already read, with its comments, and can still read your public posts. A block does not keep them from what you write in a shared group or under someone else’s post.',
          )}
        </p>
      </DialogForm>,
    )

  return (
    <ActionMenu
      label={t('Options for {name}', { name: person.name })}
      actions={[
        friend && { label: t('View as them'), icon: ScanEye, run: () => go('view-as', who) },
        { label: t('Nickname'), icon: Tag, run: nickname },
        person.safetyNumber !== null && {
          label: t('Safety number'),
          icon: ShieldCheck,
          run: () => showDialog(t('Safety number'), <SafetyNumber person={person} />),
        },
        { label: t('Copy their id'), icon: Copy, run: () => copy(who) },
        !blocked && {
          label: muted ? t('Unmute') : t('Mute'),
          icon: muted ? Volume2 : VolumeX,
          run: () => act(update({ muted: !muted })),
        },
        relation === 'following' && {
          label: t('Unfollow'),
          icon: Rss,
          run: () => act(update({ following: false })),
        },
        friend && { label: t('Unfriend'), icon: UserMinus, danger: true, run: unfriend },
        blocked
          ? { label: t('Unblock'), icon: Ban, run: () => act(update({ blocked: false })) }
          : { label: t('Block'), icon: Ban, danger: true, run: block },
      ]}
    />
  )
}
