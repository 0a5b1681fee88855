import { SmilePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu, MenuItem } from 'react-aria-components'
import { MenuButton } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import type { ReactionView } from '../lib/types.ts'

const OFFERED = ['❤️', '👍', '😂', '🎉', '😮', '😢', '🙏', '🌱']
const MOST_SHOWN = 8

interface Props {
  post: string
  comment?: string
  reactions: ReactionView[]
  isClosed?: boolean
}

export function Reactions({ post, comment, reactions, isClosed }: Props): ReactNode {
  const mine = reactions.find((reaction) => reaction.mine)?.emoji
  const toggle = (emoji: string): void =>
    act(call('threads.react', { post, comment, emoji: emoji === mine ? null : emoji }))
  return (
    <>
      {reactions
        .filter((reaction, at) => at < MOST_SHOWN || reaction.mine)
        .map(({ emoji, count, mine }) => (
          <button
            key={emoji}
            type="button"
            className="button small reaction"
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
          <p className="hint">{t('Everyone who can read the comments sees your reaction.')}</p>
        </MenuButton>
      )}
    </>
  )
}
