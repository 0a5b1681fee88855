import { Globe, Lock, ScanEye } from 'lucide-react'
import type { ReactNode } from 'react'
import { LinkButton } from '../kit/Button.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Await, Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { AudienceLabel } from './AudienceLabel.tsx'

/** Who holds a key to one of your posts, which is not always who is in its audience now. */
export function Readers({ post, audience }: { post: string; audience: string }): ReactNode {
  const friends = useKith('friends.list', {}).data ?? []
  const isPending = (person: string): boolean => friends.some(({ id, pending }) => id === person && pending)
  return (
    <Await query={useKith('posts.readers', { post })}>
      {(readers) => (
        <>
          <div className="row muted">
            {t('Sent to')} <AudienceLabel to={audience} />
          </div>
          {readers.public ? (
            <Note caution icon={Globe}>
              {t('Anyone can read it, friend or not.')}
            </Note>
          ) : (
            <>
              <ul className="readers">
                {readers.people.map((person) => (
                  <PersonRow
                    key={person.id}
                    person={person}
                    detail={
                      person.current
                        ? isPending(person.id) && t('Has the key, but has not answered yet')
                        : t('No longer in this audience, but still has the key')
                    }
                  >
                    {person.relation === 'friend' && (
                      <LinkButton kind="quiet" icon={ScanEye} href={href('view-as', person.id)}>
                        {t('View as')}
                      </LinkButton>
                    )}
                  </PersonRow>
                ))}
              </ul>
              <Note icon={Lock}>
                {readers.people.length === 0
                  ? t('Only you have the key.')
                  : t('Nobody else has the key, not even the devices that store the post.')}
              </Note>
            </>
          )}
        </>
      )}
    </Await>
  )
}
