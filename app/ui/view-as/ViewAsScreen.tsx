import './view-as.css'
import { ChevronDown, EyeOff, VenetianMask } from 'lucide-react'
import type { ReactNode } from 'react'
import { CircleChip } from '../audience/AudienceLabel.tsx'
import { PostList } from '../feed/PostList.tsx'
import { Button } from '../kit/Button.tsx'
import { Chooser, personOption } from '../kit/menus.tsx'
import { Page } from '../kit/Page.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { rich, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { go, href } from '../lib/router.ts'
import type { PersonView } from '../lib/types.ts'
import { ProfileCard } from '../profile/ProfileCard.tsx'
import { Sealed } from './Sealed.tsx'

const MOST_SEATS = 12

function Seats({ people, id }: { people: PersonView[]; id: string }): ReactNode {
  const first = people.slice(0, MOST_SEATS)
  const chosen = people.find((person) => person.id === id)
  return (!chosen || first.includes(chosen) ? first : [...first.slice(0, -1), chosen]).map((person) => (
    <a
      key={person.id}
      href={href('view-as', person.id)}
      title={person.name}
      aria-current={person === chosen || undefined}
    >
      <Avatar person={person} size="small" />
      <Name person={person} />
    </a>
  ))
}

function Whose({ id, isFormer }: { id: string; isFormer: boolean }): ReactNode {
  const person = useKith('profile.get', { who: id }).data?.person
  if (!person) return null
  const name = <Name person={person} />
  return (
    <>
      <span>
        {isFormer
          ? rich('This is what {name}, a former friend, can still read.', { name })
          : person.pending
            ? rich('This is what {name} has the key to. Their device has not answered you yet.', { name })
            : rich('This is what {name} can read.', { name })}
      </span>
      {person.circles.map((circle) => (
        <CircleChip key={circle} name={circle} />
      ))}
    </>
  )
}

export default function ViewAsScreen({ id }: ScreenProps): ReactNode {
  const friends = useKith('friends.list', {}).data ?? []
  const former = useKith('profile.formerFriends', {}).data ?? []
  const who = id === '' ? null : id
  const profile = useKith('profile.viewAs', { who })
  const options = [...friends, ...former].map((person) =>
    personOption(person, () => go('view-as', person.id)),
  )
  const others = Math.max(friends.length, former.length) > MOST_SEATS && (
    <Chooser options={options}>
      <Button icon={ChevronDown}>{former.length > 0 ? t('Someone else') : t('Another friend')}</Button>
    </Chooser>
  )
  return (
    <Page
      title={t('View as')}
      look="wide"
      lead={t('Your profile and posts, as someone else can read them.')}
      actions={others}
    >
      <div className="view-as">
        <nav className="seats" aria-label={t('Whose view')}>
          <a href={href('view-as')} aria-current={who === null || undefined}>
            <span className="avatar small stranger">
              <VenetianMask />
            </span>
            <span className="name">{t('A stranger')}</span>
          </a>
          <Seats people={friends} id={id} />
          {former.length > 0 && <span className="seats-title hint">{t('Former friends')}</span>}
          <Seats people={former} id={id} />
        </nav>
        <div className="lens stack">
          <p className="lens-label row tight" role="status">
            {who === null ? (
              <span>{t('This is what a stranger with your id can fetch.')}</span>
            ) : (
              <Whose id={who} isFormer={former.some((person) => person.id === who)} />
            )}
          </p>
          <Await query={profile}>
            {(profile) => (
              <>
                {who === null && (
                  <Boundary>
                    <Sealed me={profile.person.id} />
                  </Boundary>
                )}
                <ProfileCard profile={profile} heading="h2" />
                <PostList
                  key={id}
                  source={{ method: 'feed.viewAs', input: { who } }}
                  empty={<Empty icon={EyeOff} title={t('No posts that they can read')} />}
                />
              </>
            )}
          </Await>
        </div>
      </div>
    </Page>
  )
}
