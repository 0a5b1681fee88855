import { Search, SearchX } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ArchiveResults } from '../archives/ArchiveResults.tsx'
import { CirclesAside } from '../circles/CirclesAside.tsx'
import { PostList } from '../feed/PostList.tsx'
import { SearchBox } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { PersonRow } from '../kit/people.tsx'
import { Empty } from '../kit/states.tsx'
import { arrivedInvite } from '../lib/commands.ts'
import { fold, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { ScreenProps } from '../lib/router.ts'
import { ConversationList } from '../messages/ConversationList.tsx'
import { Sought } from '../text/Highlighted.tsx'

const MOST_PEOPLE = 5
const MOST_MESSAGES = 20

function Results({ query, archives }: { query: string; archives: ReactNode }): ReactNode {
  const contacts = useKith('people.list', {}).data ?? []
  const people = contacts.filter(({ name, ownName }) => fold(`${name} ${ownName}`).includes(fold(query)))
  const messages = useKith('chats.search', { query }, { steady: true, fresh: true }).data ?? []
  const nothing = people.length + messages.length === 0 && (
    <Empty
      icon={SearchX}
      title={t('Nothing found on this device')}
      detail={t('Try fewer words, or put OR between them.')}
    />
  )
  return (
    <>
      {people.length > 0 && (
        <Section title={t('People')}>
          <ul className="people">
            {people.slice(0, MOST_PEOPLE).map((person) => (
              <PersonRow key={person.id} person={person} />
            ))}
          </ul>
        </Section>
      )}
      {messages.length > 0 && (
        <Section title={t('Messages')}>
          <ConversationList
            areHits
            conversations={messages
              .slice(0, MOST_MESSAGES)
              .map(({ chat, message }) => ({ ...chat, last: message, time: message.time }))}
          />
        </Section>
      )}
      {archives}
      <Sought value={query}>
        <PostList source={{ method: 'feed.search', input: { query } }} empty={nothing} />
      </Sought>
    </>
  )
}

export default function SearchScreen({ id }: ScreenProps): ReactNode {
  const [typed, setTyped] = useState(id)
  const [sent, setSent] = useState('')
  const query = typed.trim()
  const send = (): void => setSent(query)
  return (
    <Page title={t('Search')} aside={<CirclesAside />}>
      <SearchBox
        label={t('Search posts, messages and people')}
        value={typed}
        onChange={(text) =>
          /kith:\/\/(invite|group)\/\w{20}/i.test(text) ? arrivedInvite.set(text) : setTyped(text)
        }
        onSubmit={send}
        autoFocus
      />
      {query === '' ? (
        <Empty
          icon={Search}
          title={t('Find anything you have seen')}
          detail={t(
            'Kith searches this device as you type. Press Enter to search your friends’ collections too.',
          )}
        />
      ) : (
        <Results
          query={query}
          archives={<ArchiveResults query={query} sent={sent === query} send={send} />}
        />
      )}
    </Page>
  )
}
