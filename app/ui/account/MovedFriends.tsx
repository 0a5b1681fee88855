import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import type { FriendRequestView } from '../lib/types.ts'
import { Words } from './Words.tsx'

function Confirm({ request: { id, name, words = '' } }: { request: FriendRequestView }): ReactNode {
  const [isSame, setSame] = useState(false)
  return (
    <DialogForm
      action={t('Confirm')}
      ready={isSame}
      submit={() => call('requests.answer', { who: id, approve: true })}
    >
      <Words words={words} />
      <p className="muted">
        {t('They then take their old place in your circles, conversations and groups.')}
      </p>
      <Tick
        label={t('I heard {name} say exactly these words', { name: isolate(name) })}
        isSelected={isSame}
        onChange={setSame}
      />
    </DialogForm>
  )
}

/** Those who ask for the place of a retired identity. Only a call can tell its owner from a thief. */
export function MovedFriends({ requests }: { requests: FriendRequestView[] }): ReactNode {
  const byPerson = Map.groupBy(
    requests.filter(({ replaces }) => replaces),
    ({ replaces }) => replaces,
  )
  return [...byPerson].map(([former, claims]) => {
    const name = isolate(claims[0]?.name ?? '')
    return (
      <Section
        key={former}
        title={t('{name} has a new identity', { name })}
        lead={t(
          'The old one may have been stolen, and a thief could ask this too. Call them, and let them read you their words. Do not read these out first.',
        )}
      >
        {claims.length > 1 && (
          <Note caution>
            {t('More than one person claims to be {name}. Only a call can tell you which is, if any.', {
              name,
            })}
          </Note>
        )}
        {claims.map((request) => (
          <div key={request.id} className="stack" role="group" aria-label={request.words}>
            <Words words={request.words ?? ''} />
            <div className="form-actions">
              <Button
                onPress={() =>
                  showDialog(t('Is this really {name}?', { name }), <Confirm request={request} />)
                }
              >
                {t('These are their words')}
              </Button>
            </div>
          </div>
        ))}
      </Section>
    )
  })
}
