import type { ReactNode } from 'react'
import { Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { messageOf } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { Words } from './Words.tsx'

/** The last step of a rescue, which lasts until every friend has confirmed. */
export function Moving(): ReactNode {
  const move = useKith('identity.move', {}, { fresh: true }).data
  if (!move) return null
  const { words, waiting, left, warnings } = move
  return (
    <Section
      title={t('Call your friends')}
      lead={t(
        'Read these eight words to each friend, and to whoever runs a group of yours. Their Kith asks them to compare. They are no secret, unlike your recovery phrase, which you must never read to anyone.',
      )}
    >
      <Words words={words} />
      {warnings.map((warning) => (
        <Note caution key={warning}>
          {messageOf(warning)}
        </Note>
      ))}
      {left > 0 && <Note>{t('Some of your posts and files are still moving. Leave Kith open.')}</Note>}
      <p className="hint">
        {t(
          'If a thief had time to use your account, look over your friends and circles again. On the same call, compare safety numbers on each friend’s profile.',
        )}
      </p>
      {waiting.length === 0 ? (
        <Note>{t('All of your friends have confirmed.')}</Note>
      ) : (
        <>
          <ul className="people">
            {waiting.map((person) => (
              <PersonRow key={person.id} person={person} detail={t('Has not confirmed yet')} />
            ))}
          </ul>
          <p className="hint">
            {t(
              'A friend is safe from the thief once their Kith has heard, so leave yours open. If theirs asks nothing, it is too old: they should update it.',
            )}
          </p>
        </>
      )}
    </Section>
  )
}
