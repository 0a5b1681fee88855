import { useMutation } from '@tanstack/react-query'
import { Check, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import { caretToEnd } from '../lib/caret.ts'
import { Button } from './Button.tsx'
import { Problem } from './states.tsx'

interface FieldProps extends Aria.TextFieldProps {
  label: string
  hint?: string
  placeholder?: string
  /** More than one line. */
  rows?: number
}

export function Field({ label, hint, placeholder, rows, ...props }: FieldProps): ReactNode {
  const shared = {
    className: 'input',
    dir: 'auto',
    placeholder,
    ref: props.autoFocus ? caretToEnd : undefined,
  }
  return (
    <Aria.TextField autoComplete="off" {...props} className="field">
      <Aria.Label>{label}</Aria.Label>
      {rows ? <Aria.TextArea {...shared} rows={rows} /> : <Aria.Input {...shared} />}
      {hint && (
        <Aria.Text slot="description" className="hint">
          {hint}
        </Aria.Text>
      )}
    </Aria.TextField>
  )
}

export function SearchBox({ label, ...props }: Aria.SearchFieldProps & { label: string }): ReactNode {
  return (
    <Aria.SearchField {...props} aria-label={label} className="search-box">
      <Search />
      <Aria.Input className="input" dir="auto" placeholder={label} ref={caretToEnd} />
    </Aria.SearchField>
  )
}

export function Tick({
  label,
  hint,
  ...props
}: Aria.CheckboxProps & { label: string; hint?: string }): ReactNode {
  return (
    <Aria.Checkbox {...props} className="tick">
      <span className="tick-box">
        <Check />
      </span>
      <span>
        {label}
        {hint && <span className="hint">{hint}</span>}
      </span>
    </Aria.Checkbox>
  )
}

interface SegmentsProps<T extends string> {
  label: string
  value: T | null
  onChange: (value: T) => void
  options: { value: T; label: string; icon?: ReactNode }[]
}

export function Segments<T extends string>({ label, value, onChange, options }: SegmentsProps<T>): ReactNode {
  return (
    <Aria.RadioGroup
      className="segments"
      aria-label={label}
      orientation="horizontal"
      value={value}
      onChange={(next) => onChange(next as T)}
    >
      {options.map((option) => (
        <Aria.Radio key={option.value} value={option.value} className="segment">
          {option.icon}
          {option.label}
        </Aria.Radio>
      ))}
    </Aria.RadioGroup>
  )
}

interface FormProps {
  action: string
  submit: () => Promise<unknown>
  onDone?: () => void
  ready?: boolean
  danger?: boolean
  /** Buttons beside the main one. */
  others?: ReactNode
  children?: ReactNode
}

/** A form that keeps what was typed when its work fails, and says why. */
export function Form({
  action,
  submit,
  onDone,
  ready = true,
  danger,
  others,
  children,
}: FormProps): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: submit })
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        if (ready && !isPending) mutate(undefined, { onSuccess: onDone })
      }}
    >
      {children}
      {error && <Problem error={error} />}
      <div className="form-actions">
        {others}
        <Button type="submit" kind={danger ? 'danger' : 'primary'} isDisabled={!ready} isPending={isPending}>
          {action}
        </Button>
      </div>
    </form>
  )
}
