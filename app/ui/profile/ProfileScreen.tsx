import { Camera, Copy, Feather, MessageCircle, Pencil, Plus, Rss, ScanEye } from 'lucide-react'
import type { ReactNode } from 'react'
import { AudienceLabel, CircleChip } from '../audience/AudienceLabel.tsx'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { PostList } from '../feed/PostList.tsx'
import { AskButton } from '../friends/Befriend.tsx'
import { PersonMenu, PersonTags } from '../friends/PersonMenu.tsx'
import { Button, LinkButton } from '../kit/Button.tsx'
import { ask, showDialog } from '../kit/dialogs.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { Page } from '../kit/Page.tsx'
import { Await, Empty } from '../kit/states.tsx'
import { act, copy } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith, usePull } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { href } from '../lib/router.ts'
import type { FieldView, ProfileView } from '../lib/types.ts'
import { InCommon } from '../matching/MutualFriends.tsx'
import { FieldEditor, PictureEditor } from './editors.tsx'
import { ProfileCard } from './ProfileCard.tsx'

function editField(field?: FieldView): void {
  showDialog(field ? t('Edit a detail') : t('Add a detail'), <FieldEditor field={field} />, 'wide')
}

function Own({ profile }: { profile: ProfileView }): ReactNode {
  const { id, name } = profile.person
  const rename = (): void =>
    ask(t('Change your name'), {
      label: t('Your name'),
      action: t('Save'),
      initial: name,
      submit: (name) => call('profile.rename', { name }),
    })
  const picture = (): void => showDialog(t('Your picture'), <PictureEditor profile={profile} />, 'wide')
  return (
    <ProfileCard
      profile={profile}
      heading="h1"
      actions={
        <>
          <LinkButton icon={ScanEye} href={href('view-as')}>
            {t('View as')}
          </LinkButton>
          <ActionMenu
            label={t('Profile options')}
            actions={[
              { label: t('Change your name'), icon: Pencil, run: rename },
              { label: t('Change your picture'), icon: Camera, run: picture },
              { label: t('Copy your id'), icon: Copy, run: () => copy(id) },
            ]}
          />
        </>
      }
      fieldTools={(field) => (
        <button type="button" className="audience-button" onClick={() => editField(field)}>
          <span className="unseen">{t('Edit {name}', { name: field.label })}</span>
          <AudienceLabel to={field.audience ?? ''} />
          {field.drift && <span className="tag">{t('Readers differ')}</span>}
          <Pencil />
        </button>
      )}
    >
      <div className="row">
        <Button className="small" icon={Plus} onPress={() => editField()}>
          {t('Add a detail')}
        </Button>
        <Button className="small" icon={Camera} onPress={picture}>
          {t('Picture')}
        </Button>
        <span className="hint">{t('Each has its own audience.')}</span>
      </div>
    </ProfileCard>
  )
}

function Theirs({ profile }: { profile: ProfileView }): ReactNode {
  const { person } = profile
  const relation = { me: '', friend: t('Friend'), following: t('Following'), stranger: t('Not your friend') }[
    person.relation
  ]
  return (
    <ProfileCard
      profile={profile}
      heading="h1"
      actions={
        <>
          {person.relation === 'friend' && (
            <LinkButton icon={MessageCircle} href={href('messages', person.id)}>
              {t('Message')}
            </LinkButton>
          )}
          {!person.blocked && <AskButton person={person} />}
          {person.relation === 'stranger' && !person.blocked && (
            <Button
              icon={Rss}
              onPress={() => act(call('people.update', { who: person.id, following: true }))}
            >
              {t('Follow')}
            </Button>
          )}
          <PersonMenu person={person} />
        </>
      }
      detail={
        <>
          <span className="tag">{relation}</span>
          <PersonTags person={person} />
          {person.circles.map((name) => (
            <CircleChip key={name} name={name} />
          ))}
          {person.nickname !== null && t('Goes by {name}', { name: isolate(person.ownName) })}
        </>
      }
    />
  )
}

export default function ProfileScreen({ id }: ScreenProps): ReactNode {
  const input = id === '' ? {} : { who: id }
  const query = useKith('profile.get', input)
  usePull('profile.get', input)
  return (
    <Page untitled title={t('Profile')} aside={<CirclesAside />}>
      <Await query={query}>
        {(profile) => {
          const own = profile.person.relation === 'me'
          const detail = own
            ? t('What you write appears here.')
            : t('Posts that they share with you appear here.')
          return (
            <>
              {own ? <Own profile={profile} /> : <Theirs profile={profile} />}
              {profile.person.relation === 'friend' && <InCommon person={profile.person} />}
              <PostList
                source={{ method: 'feed.list', input: { from: profile.person.id } }}
                empty={<Empty icon={Feather} title={t('No posts yet')} detail={detail} />}
              />
            </>
          )
        }}
      </Await>
    </Page>
  )
}
