import './welcome.css'
import type { ReactNode } from 'react'
import { Await, Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith, useShellState } from '../lib/queries.ts'

export function Phrase(): ReactNode {
  const isDemo = useShellState().data?.demo
  return (
    <Await query={useKith('identity.phrase', {}, { fresh: true })}>
      {(phrase) => (
        <>
          <ol className="phrase" aria-label={t('Recovery phrase')} lang="en" dir="ltr">
            {phrase.split(' ').map((word, at) => (
              <li key={at}>{word}</li>
            ))}
          </ol>
          <Note caution>
            {isDemo
              ? t(
                  'These are the words of a fictional person in the demo town. They bring back nothing of yours.',
                )
              : t('Anyone who has these words can read everything and write as you. Nobody can reset them.')}
          </Note>
        </>
      )}
    </Await>
  )
}
