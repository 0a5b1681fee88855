import './composer.css'
import {
  useId,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from 'react'
import { IN_WORD } from '../../../core/base/folding.ts'
import { Avatar, Name } from '../kit/people.tsx'
import { caretToEnd } from '../lib/caret.ts'
import { fold, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import type { PersonView } from '../lib/types.ts'

interface Props {
  label: string
  value: string
  onChange: (text: string) => void
  onSend: () => void
  /** Enter sends and Shift+Enter breaks the line, as in a chat. Ctrl+Enter always sends. */
  chat?: boolean
  mentions?: boolean
  /** Besides friends, these people can be mentioned, and this group's members and "everyone". */
  others?: PersonView[]
  group?: string | undefined
  autoFocus?: boolean
  inputRef?: RefObject<HTMLTextAreaElement | null>
}

const TYPED_MENTION = new RegExp(`(?<!${IN_WORD})[@＠]([^@＠\\n]{0,30})$`, 'v')
const MOST_SUGGESTIONS = 6

type Mentionable = PersonView & { ownName: string }

const EVERYONE: Mentionable = {
  id: 'everyone',
  name: t('Everyone in the group'),
  ownName: 'everyone',
  avatar: null,
  relation: 'stranger',
}

function matching(people: Mentionable[], typed: string): Mentionable[] {
  const start = ` ${fold(typed)}`
  return people
    .filter(({ name, ownName }) => [name, ownName].some((one) => ` ${fold(one)}`.includes(start)))
    .slice(0, MOST_SUGGESTIONS)
}

/** A group's members are fetched only once a mention is being typed. */
function useMentionable(isTyping: boolean, others: PersonView[], group: string | undefined): Mentionable[] {
  const contacts = useKith('people.list', {}).data ?? []
  const members =
    useKith('groups.members', { group: group ?? '' }, { enabled: isTyping && group !== undefined }).data ?? []
  if (!isTyping) return []
  const ownNames = new Map(contacts.map(({ id, ownName }) => [id, ownName]))
  const all = [...members, ...others, ...contacts.filter(({ relation }) => relation === 'friend')]
    .filter(({ relation }) => relation !== 'me')
    .map((person) => [person.id, { ...person, ownName: ownNames.get(person.id) ?? person.name }] as const)
  return [...new Map(all).values(), ...(group === undefined ? [] : [EVERYONE])]
}

/** A text area that grows with its text, and completes a name after `@`. */
export function Writer({
  label,
  value,
  onChange,
  onSend,
  chat,
  mentions,
  others = [],
  group,
  autoFocus,
  inputRef,
}: Props): ReactNode {
  const ownRef = useRef<HTMLTextAreaElement>(null)
  const areaRef = inputRef ?? ownRef
  const listId = useId()
  const [caret, setCaret] = useState<number | null>(null)
  const [cursor, setCursor] = useState(0)
  const nextCaret = useRef<number | null>(null)

  const typed = mentions && caret !== null ? TYPED_MENTION.exec(value.slice(0, caret)) : null
  const people = useMentionable(typed !== null, others, group)
  const found = typed ? matching(people, typed[1] ?? '') : []
  const active = found[Math.min(cursor, found.length - 1)]

  useLayoutEffect(() => caretToEnd(areaRef.current), [areaRef])
  useLayoutEffect(() => {
    if (nextCaret.current !== null) areaRef.current?.setSelectionRange(nextCaret.current, nextCaret.current)
    nextCaret.current = null
  }, [value, areaRef])

  const complete = (person: Mentionable): void => {
    // Their own name, because a nickname is private to this account.
    const start = `${value.slice(0, typed?.index)}@${person.ownName} `
    nextCaret.current = start.length
    onChange(start + value.slice(caret ?? 0))
    setCaret(null)
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event
    if (event.nativeEvent.isComposing) return
    if (key === 'Enter' && (event.ctrlKey || event.metaKey)) onSend()
    else if (active && (key === 'Enter' || key === 'Tab')) complete(active)
    else if (active && key === 'ArrowDown') setCursor((cursor + 1) % found.length)
    else if (active && key === 'ArrowUp') setCursor((cursor + found.length - 1) % found.length)
    else if (active && key === 'Escape') setCaret(null)
    else if (chat && key === 'Enter' && !event.shiftKey) onSend()
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div className="writer">
      <textarea
        ref={areaRef}
        dir="auto"
        rows={chat ? 1 : 3}
        aria-label={label}
        placeholder={label}
        autoFocus={autoFocus}
        value={value}
        aria-autocomplete={mentions ? 'list' : undefined}
        aria-controls={active && listId}
        aria-activedescendant={active && `${listId}${active.id}`}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(null)}
        onClick={() => setCaret(null)}
        onChange={({ target }) => {
          onChange(target.value)
          setCaret(target.selectionStart)
          setCursor(0)
        }}
      />
      {active && (
        <ul className="popover suggestions" role="listbox" id={listId} aria-label={t('People to mention')}>
          {found.map((person) => (
            <li
              key={person.id}
              id={`${listId}${person.id}`}
              className="item"
              role="option"
              aria-selected={person === active}
              onMouseDown={(event) => {
                event.preventDefault()
                complete(person)
              }}
            >
              <Avatar person={person} size="small" />
              <Name person={person} />
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}
