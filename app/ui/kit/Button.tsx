import { LoaderCircle, type LucideIcon } from 'lucide-react'
import { useRef, useState, type ReactNode, type Ref } from 'react'
import {
  Button as AriaButton,
  Tooltip,
  TooltipTrigger,
  type ButtonProps,
  type PressEvent,
} from 'react-aria-components'
import { workOf } from '../lib/presses.ts'

interface Props extends Omit<ButtonProps, 'children' | 'className'> {
  kind?: 'primary' | 'plain' | 'quiet' | 'danger'
  icon?: LucideIcon
  className?: string
  children?: ReactNode
  ref?: Ref<HTMLButtonElement>
}

/** While work that a press gave to `act` goes on, the button shows so and takes no other press. */
export function Button({
  kind = 'plain',
  icon: Icon,
  className = '',
  isPending: isWaiting = false,
  onPress,
  children,
  ...props
}: Props): ReactNode {
  const [isWorking, setWorking] = useState(false)
  // A second press can come before the state has been rendered.
  const workRef = useRef<Promise<unknown>>(undefined)
  const isPending = isWaiting || isWorking
  const press = (event: PressEvent): void => {
    if (isWaiting || workRef.current) return
    workRef.current = workOf(() => onPress?.(event))?.then(() => {
      workRef.current = undefined
      setWorking(false)
    })
    setWorking(workRef.current !== undefined)
  }
  // React Aria's own pending state leaves an announcement behind that points at a button which is gone.
  return (
    <AriaButton
      {...props}
      aria-disabled={isPending || undefined}
      onPress={press}
      className={`button ${kind} ${className}`}
    >
      {isPending ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </AriaButton>
  )
}

export function IconButton({ label, className = '', ...props }: Props & { label: string }): ReactNode {
  return (
    <TooltipTrigger delay={600}>
      <Button kind="quiet" {...props} className={`icon-only ${className}`} aria-label={label} />
      <Tooltip className="tooltip" offset={6}>
        {label}
      </Tooltip>
    </TooltipTrigger>
  )
}

interface LinkProps extends Pick<Props, 'kind' | 'icon' | 'children'> {
  href: string
}

export function LinkButton({ kind = 'plain', icon: Icon, href, children }: LinkProps): ReactNode {
  return (
    <a className={`button ${kind}`} href={href}>
      {Icon && <Icon />}
      {children}
    </a>
  )
}
