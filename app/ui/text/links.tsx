import { Link } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { act } from '../kit/toasts.tsx'
import { arrivedInvite } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { withShell } from '../lib/node.ts'
import { Highlighted } from './Highlighted.tsx'
import { outsideUrl, type Piece } from '../../../core/base/pieces.ts'

/** A link out of Kith. One whose words are not its address also shows where it leads. */
export function OutsideLink({
  href,
  worded,
  children,
}: {
  href: string
  worded?: boolean
  children: ReactNode
}): ReactNode {
  const url = outsideUrl(href)
  if (!url) return children
  const open = (event: { preventDefault(): void }): void => {
    event.preventDefault()
    act(withShell((shell) => shell.openLink(url.href)))
  }
  return (
    <a
      href={url.href}
      title={url.href}
      rel="noreferrer"
      onClick={open}
      onAuxClick={(event) => event.button === 1 && open(event)}
    >
      {children}
      {worded && <bdi className="link-host"> ({url.host || url.pathname})</bdi>}
    </a>
  )
}

/** It only opens the dialog, which says whose the link is and asks before anything is done. */
function InviteLink({ link }: { link: string }): ReactNode {
  return (
    <Button className="small" icon={Link} onPress={() => arrivedInvite.set(link)}>
      {link.startsWith('kith://group') ? t('A link to a group') : t('An invite to be friends')}
    </Button>
  )
}

export function Linked({ text, href, worded }: Piece & { worded?: true }): ReactNode {
  if (href === undefined) return <Highlighted text={text} />
  if (href.startsWith('kith:')) return <InviteLink link={href} />
  const words = (
    <bdi>
      <Highlighted text={text} />
    </bdi>
  )
  return href.startsWith('#/') ? (
    <a className="inside-link" href={href}>
      {words}
    </a>
  ) : (
    <OutsideLink href={href} worded={worded && text !== href}>
      {words}
    </OutsideLink>
  )
}
