import type { ReactNode } from 'react'
import { builtIn } from '../audience/expression.ts'
import { useReach } from '../audience/Reach.tsx'
import { Note } from '../kit/states.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'

function useMentioned(text: string): PersonView[] {
  const enabled = /[@＠]/.test(text)
  const { data = [] } = useKith('posts.mentions', { text }, { enabled, steady: true, fresh: true })
  return enabled ? data : []
}

const listed = (people: PersonView[]): string => intl.formatList(people.map(({ name }) => isolate(name)))

/** A mention lets nobody in, and gives a friend's id to every reader. Both are easy to forget. */
export function MentionWarning({ text, to }: { text: string; to: string }): ReactNode {
  const mentioned = useMentioned(text)
  const { people } = useReach(to)
  if (mentioned.length === 0 || !people || to === '') return null
  if (builtIn(to) === 'public') {
    return (
      <Note caution>
        {t(
          'This post is public. Mentioning {names} gives anyone their Kith id, and shows that you are friends.',
          { names: listed(mentioned) },
        )}
      </Note>
    )
  }
  const leftOut = mentioned.filter(({ id }) => !people.some((one) => one.id === id))
  if (leftOut.length === 0) return null
  return (
    <Note caution>
      {t('You mention {names}, who will not be able to read this.', { names: listed(leftOut) })}
    </Note>
  )
}

export function GroupMentionWarning({ text, group }: { text: string; group: string }): ReactNode {
  const members = useKith('groups.members', { group }, { enabled: /[@＠]/.test(text) }).data
  const mentioned = useMentioned(text).filter(({ id }) => !members?.some((member) => member.id === id))
  if (mentioned.length === 0) return null
  return (
    <Note>
      {t('Mentioning {names} gives everyone in the group their Kith id.', { names: listed(mentioned) })}
    </Note>
  )
}
