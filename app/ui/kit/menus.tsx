import { Ellipsis, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Autocomplete, Button, Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import { fold, t } from '../lib/i18n.ts'
import type { PersonView } from '../lib/types.ts'
import { SearchBox } from './fields.tsx'
import { Avatar, Name } from './people.tsx'

export interface Action {
  label: string
  icon: LucideIcon
  danger?: boolean
  run: () => void
}

interface MenuButtonProps {
  label: string
  icon?: LucideIcon
  className?: string
  children: ReactNode
}

/** Every post has two of these, so its children are not rendered until it is pressed. */
export function MenuButton({
  label,
  icon: Icon = Ellipsis,
  className = '',
  children,
}: MenuButtonProps): ReactNode {
  return (
    <MenuTrigger>
      <Button className={`button quiet icon-only ${className}`} aria-label={label}>
        <Icon />
      </Button>
      <Popover className="popover">{children}</Popover>
    </MenuTrigger>
  )
}

/** Entries that are `false` are left out. */
export function Actions({ actions }: { actions: (Action | false)[] }): ReactNode {
  return (
    <Menu className="menu">
      {actions
        .filter((action) => action !== false)
        .map(({ label, icon: Icon, danger, run }) => (
          <MenuItem key={label} className={danger ? 'item danger' : 'item'} textValue={label} onAction={run}>
            <Icon />
            {label}
          </MenuItem>
        ))}
    </Menu>
  )
}

export function ActionMenu({ label, actions }: { label: string; actions: (Action | false)[] }): ReactNode {
  return (
    <MenuButton label={label}>
      <Actions actions={actions} />
    </MenuButton>
  )
}

export interface Option {
  key: string
  name: string
  /** Shown in place of the name. */
  look?: ReactNode
  run: () => void
}

export function personOption(person: PersonView, run: () => void): Option {
  const look = (
    <>
      <Avatar person={person} size="small" />
      <Name person={person} />
    </>
  )
  return { key: person.id, name: person.name, look, run }
}

interface ChooserProps {
  /** Left out while they are being fetched. */
  options: Option[] | undefined
  onOpenChange?: (isOpen: boolean) => void
  children: ReactNode
}

/** A button that opens a list to search and choose from. */
export function Chooser({ options, onOpenChange, children }: ChooserProps): ReactNode {
  return (
    <MenuTrigger onOpenChange={onOpenChange}>
      {children}
      <Popover className="popover chooser" placement="bottom start">
        <Autocomplete filter={(name, typed) => fold(name).includes(fold(typed))}>
          <SearchBox label={t('Type a name')} autoFocus />
          <Menu
            className="menu"
            renderEmptyState={() => (
              <p className="item muted">{options ? t('Nobody to choose') : t('Loading…')}</p>
            )}
          >
            {options?.map(({ key, name, look = name, run }) => (
              <MenuItem key={key} id={key} className="item" textValue={name} onAction={run}>
                {look}
              </MenuItem>
            ))}
          </Menu>
        </Autocomplete>
      </Popover>
    </MenuTrigger>
  )
}
