import { useState } from 'react'

/** By name. They last while Kith is open, so closing a dialog by mistake loses nothing. */
const kept = new Map<string, Record<string, string>>()

interface FormDraft<Form> {
  form: Form
  bind: (field: keyof Form) => { value: string; onChange: (value: string) => void }
  /** Call it once the form has been sent. */
  clear: () => void
}

/** The texts of a form in a dialog. `to` is never kept, because whoever opens the dialog has chosen an audience. */
export function useFormDraft<Form extends Record<string, string>>(
  name: string,
  blank: Form,
): FormDraft<Form> {
  const [form, setForm] = useState<Form>({ ...blank, ...kept.get(name) })
  const change = (field: keyof Form & string, value: string): void => {
    if (field !== 'to') kept.set(name, { ...kept.get(name), [field]: value })
    setForm((before) => ({ ...before, [field]: value }))
  }
  return {
    form,
    bind: (field) => ({ value: form[field] as string, onChange: (value) => change(field as string, value) }),
    clear: () => void kept.delete(name),
  }
}
