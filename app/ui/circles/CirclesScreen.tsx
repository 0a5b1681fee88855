import './circles.css'
import { Blend, GripVertical, Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Button as AriaButton, GridList, GridListItem, useDragAndDrop } from 'react-aria-components'
import { Button } from '../kit/Button.tsx'
import { ask } from '../kit/dialogs.tsx'
import { SearchBox } from '../kit/fields.tsx'
import { Page } from '../kit/Page.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { fold, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { useCircleTint } from '../lib/tint.ts'
import type { FriendView } from '../lib/types.ts'
import { CircleCard, FRIEND_DRAG } from './CircleCard.tsx'

const MOST_RINGS = 4

function Tray({ friends }: { friends: FriendView[] }): ReactNode {
  const tint = useCircleTint()
  const [filter, setFilter] = useState('')
  const { dragAndDropHooks } = useDragAndDrop({
    getItems: (keys) => [...keys].map((id) => ({ [FRIEND_DRAG]: String(id) })),
    getAllowedDropOperations: () => ['copy'],
  })
  return (
    <div className="card tray">
      <SearchBox label={t('Find by name')} value={filter} onChange={setFilter} />
      <GridList
        aria-label={t('Friends to drag')}
        className="tray-list"
        selectionMode="multiple"
        items={friends.filter(({ name }) => fold(name).includes(fold(filter.trim())))}
        dragAndDropHooks={dragAndDropHooks}
        renderEmptyState={() => <p className="item muted">{t('Nobody to choose')}</p>}
      >
        {(friend) => (
          <GridListItem className="tray-item" textValue={friend.name}>
            <AriaButton slot="drag" className="tray-grip">
              <GripVertical />
            </AriaButton>
            <Avatar person={friend} size="small" />
            <Name person={friend} />
            <span className="tray-rings">
              {friend.circles.slice(0, MOST_RINGS).map((name) => (
                <span key={name} className="ring tint" style={tint(name)} title={name} />
              ))}
            </span>
          </GridListItem>
        )}
      </GridList>
    </div>
  )
}

function create(): void {
  ask(t('New circle'), {
    label: t('Name'),
    hint: t('Only you see it. Family, Work and Close friends are good ones to start with.'),
    action: t('Create'),
    submit: (name) => call('circles.create', { name }),
  })
}

export default function CirclesScreen(): ReactNode {
  const friends = useKith('friends.list', {}).data ?? []
  return (
    <Page
      title={t('Circles')}
      look="wide"
      lead={t('Drag friends in, or choose them by name. Only you know who is in which.')}
      actions={
        <Button kind="primary" icon={Plus} onPress={create}>
          {t('New circle')}
        </Button>
      }
    >
      <Await query={useKith('circles.list', {})}>
        {(circles) =>
          circles.length === 0 ? (
            <Empty
              icon={Blend}
              title={t('No circles yet')}
              detail={t(
                'A circle is your own list of friends, such as Family. Post to it, and only they can read. Nobody else sees the list.',
              )}
            />
          ) : (
            <div className="circles-board">
              <Tray friends={friends} />
              <div className="circles">
                {circles.map((circle) => (
                  <Boundary key={circle.name}>
                    <CircleCard circle={circle} friends={friends} />
                  </Boundary>
                ))}
              </div>
            </div>
          )
        }
      </Await>
    </Page>
  )
}
