import { Feather, Pencil, Plus, Trash2, X } from 'lucide-react'
import { useState, type CSSProperties, type ReactNode } from 'react'
import { Button as AriaButton, DropZone, isTextDropItem, type DropItem } from 'react-aria-components'
import { TermChip } from '../audience/AudienceLabel.tsx'
import { writeTerm } from '../audience/expression.ts'
import { draftOf } from '../composer/draft.ts'
import { Button } from '../kit/Button.tsx'
import { ask, confirm } from '../kit/dialogs.tsx'
import { ActionMenu, Chooser, personOption } from '../kit/menus.tsx'
import { Avatar } from '../kit/people.tsx'
import { act, tell } from '../kit/toasts.tsx'
import { compose } from '../lib/commands.ts'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useCircleTint } from '../lib/tint.ts'
import type { CircleView, FriendView } from '../lib/types.ts'
import { askToAdd } from './AddPeople.tsx'

export const FRIEND_DRAG = 'application/x-kith-friend'
const MOST_ON_RING = 12

function Ring({ members }: { members: FriendView[] }): ReactNode {
  const shown = members.slice(0, MOST_ON_RING)
  return (
    <div className="circle-ring" aria-hidden>
      <span className="circle-count">{intl.formatNumber(members.length)}</span>
      {shown.map((member, at) => (
        <span
          key={member.id}
          className="circle-seat"
          style={{ '--turn': `${at / shown.length}turn` } as CSSProperties}
        >
          <Avatar person={member} size="small" />
        </span>
      ))}
    </div>
  )
}

function CircleMenu({ circle: { id, name } }: { circle: CircleView }): ReactNode {
  const write = async (): Promise<void> => {
    const draft = draftOf('post')
    await draft.load()
    draft.change({ to: writeTerm({ kind: 'circle', value: name }), circles: [{ id, name }] })
    compose()
  }
  const rename = (): void =>
    ask(t('Rename the circle'), {
      label: t('Name'),
      action: t('Save'),
      initial: name,
      submit: (next) => call('circles.rename', { circle: id, name: next }),
    })
  const remove = (): void =>
    confirm(
      t('Delete {name}?', { name: isolate(name) }),
      t('Its people stay your friends, and can still read what you have already posted to it.'),
      t('Delete'),
      () => call('circles.delete', { circle: id }),
    )
  return (
    <ActionMenu
      label={t('Options for {name}', { name })}
      actions={[
        { label: t('Write to this circle'), icon: Feather, run: () => act(write()) },
        { label: t('Rename'), icon: Pencil, run: rename },
        { label: t('Delete'), icon: Trash2, danger: true, run: remove },
      ]}
    />
  )
}

export function CircleCard({ circle, friends }: { circle: CircleView; friends: FriendView[] }): ReactNode {
  const tint = useCircleTint()
  const { name } = circle
  const [all, setAll] = useState(false)
  const { members = [], others = [] } = Object.groupBy(friends, ({ id }) =>
    circle.members.includes(id) ? 'members' : 'others',
  )

  const drop = async (items: DropItem[]): Promise<void> => {
    const ids = await Promise.all(items.filter(isTextDropItem).map((item) => item.getText(FRIEND_DRAG)))
    const joining = others.filter(({ id }) => ids.includes(id))
    if (joining.length > 0) askToAdd(circle, joining)
    else tell(t('They are already in this circle.'))
  }
  const takeOut = (member: FriendView): void =>
    confirm(
      t('Take {person} out of {circle}?', { person: isolate(member.name), circle: isolate(name) }),
      t(
        'They cannot read what you post to it from now on, but can read new posts to everyone except it. They keep what they could already read.',
      ),
      t('Take out'),
      () => call('circles.remove', { circle: circle.id, who: [member.id] }),
    )

  return (
    <section className="tint" style={tint(name)} aria-label={name}>
      <DropZone
        className="card circle"
        aria-label={t('Drop friends into {name}', { name })}
        getDropOperation={(types) => (types.has(FRIEND_DRAG) ? 'copy' : 'cancel')}
        onDrop={({ items }) => act(drop(items))}
      >
        <header className="byline">
          <h2 className="byline grow">
            <bdi className="name" title={name}>
              {name}
            </bdi>
          </h2>
          <CircleMenu circle={circle} />
        </header>
        <Ring members={members} />
        <ul className="row tight circle-members" aria-label={t('Members')}>
          {members.slice(0, all ? undefined : MOST_ON_RING).map((member) => (
            <li key={member.id}>
              <TermChip term={{ kind: 'person', value: member.id }}>
                <AriaButton
                  className="chip-remove"
                  aria-label={t('Remove {name}', { name: member.name })}
                  onPress={() => takeOut(member)}
                >
                  <X />
                </AriaButton>
              </TermChip>
            </li>
          ))}
        </ul>
        <footer className="row">
          {!all && members.length > MOST_ON_RING && (
            <Button kind="quiet" className="small" onPress={() => setAll(true)}>
              {t('Show everyone')}
            </Button>
          )}
          <Chooser options={others.map((friend) => personOption(friend, () => askToAdd(circle, [friend])))}>
            <Button className="small" icon={Plus}>
              {t('Add someone')}
            </Button>
          </Chooser>
        </footer>
      </DropZone>
    </section>
  )
}
