import { SmilePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu, MenuItem } from 'react-aria-components'
import { MenuButton } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import type { ReactionView } from '../lib/types.ts'

const OFFERED = ['❤️', '👍', '😂', '🎉', '😮', '😢', '🙏', '🌱']
const MOST_SHOWN = 8
const MOST_NAMED = 20

interface Props {
  reactions: ReactionView[]
  /** `null` takes ours back. */
  react: (emoji: string | null) => Promise<unknown>
  isClosed?: boolean
}

export function Reactions({ reactions, react, isClosed }: Props): ReactNode {
  const mine = reactions.find((reaction) => reaction.mine)?.emoji
  const toggle = (emoji: string): void => act(react(emoji === mine ? null : emoji))
  return (
    <>
      {reactions
        .filter((reaction, at) => at < MOST_SHOWN || reaction.mine)
        .map(({ emoji, count, mine, people }) => (
          <button
            key={emoji}
            type="button"
            className="button small reaction"
            title={names(people, MOST_NAMED)}
            disabled={isClosed}
            aria-pressed={mine}
            aria-label={t('{emoji} from {count, plural, one {# person} other {# people}}', { emoji, count })}
            onClick={() => toggle(emoji)}
          >
            <bdi className="clip">{emoji}</bdi>
            {intl.formatNumber(count)}
          </button>
        ))}
      {!isClosed && (
        <MenuButton label={t('React')} icon={SmilePlus} className="small">
          <Menu className="emoji-menu">
            {OFFERED.map((emoji) => (
              <MenuItem key={emoji} className="item" onAction={() => toggle(emoji)}>
                {emoji}
              </MenuItem>
            ))}
          </Menu>
          <ul className="hint" aria-label={t('Who reacted')}>
            {reactions.slice(0, MOST_SHOWN).map(({ emoji, people }) => (
              <li key={emoji}>
                <bdi>{emoji}</bdi> {names(people, MOST_NAMED)}
              </li>
            ))}
          </ul>
          <p className="hint">{t('Everyone who can read this sees your reaction.')}</p>
        </MenuButton>
      )}
    </>
  )
}
