import { ImagePlus, Trash2 } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { PICTURE_FILES } from '../composer/attachments.tsx'
import { readPicture } from '../composer/upload.ts'
import { Button } from '../kit/Button.tsx'
import { closeDialog, DialogForm } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { Avatar } from '../kit/people.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call } from '../lib/node.ts'
import type { FieldView, ProfileView } from '../lib/types.ts'

function RemoveButton({ remove }: { remove: () => Promise<unknown> }): ReactNode {
  const press = (): void => {
    act(remove())
    closeDialog()
  }
  return (
    <Button kind="quiet" icon={Trash2} onPress={press}>
      {t('Remove')}
    </Button>
  )
}

/** The picker counts whom saving would reach, which need not be who reads it today. */
function Drift({ drift }: { drift: FieldView['drift'] }): ReactNode {
  if (!drift) return null
  const { missing, former } = drift
  const sentences = [
    missing.length > 0 && t('{names} cannot see this yet.', { names: names(missing) }),
    former.length > 0 && t('{names} can still see this, from an earlier audience.', { names: names(former) }),
    t('Once you save, only the audience above sees it.'),
  ]
  return <Note>{sentences.filter(Boolean).join(' ')}</Note>
}

export function FieldEditor({ field }: { field?: FieldView }): ReactNode {
  const [label, setLabel] = useState(field?.label ?? '')
  const [value, setValue] = useState(field?.value ?? '')
  const [to, setTo] = useState(field?.audience ?? 'friends')
  return (
    <DialogForm
      action={t('Save')}
      ready={to !== '' && value.trim() !== ''}
      submit={() => call(field ? 'profile.setField' : 'profile.addField', { label, value, to })}
      {...(field && {
        others: <RemoveButton remove={() => call('profile.setField', { label, value: null })} />,
      })}
    >
      {!field && (
        <Field
          label={t('What is it?')}
          placeholder={t('About, Phone, Birthday…')}
          value={label}
          onChange={setLabel}
          autoFocus
        />
      )}
      <Field
        label={field?.label ?? t('What should it say?')}
        rows={2}
        value={value}
        onChange={setValue}
        autoFocus={field !== undefined}
      />
      <AudiencePicker to={to} onChange={setTo} />
      <Drift drift={field?.drift} />
    </DialogForm>
  )
}

export function PictureEditor({ profile }: { profile: ProfileView }): ReactNode {
  const { person, pictureAudience, pictureDrift } = profile
  const [chosen, setChosen] = useState<{ name: string; data: Uint8Array; url: string } | null>(null)
  const [to, setTo] = useState(pictureAudience ?? 'friends')
  useEffect(() => () => (chosen ? URL.revokeObjectURL(chosen.url) : undefined), [chosen])

  const choose = async (file: File): Promise<void> => {
    const picture = await readPicture(file)
    setChosen({ ...picture, url: URL.createObjectURL(new Blob([picture.data])) })
  }
  // With no new file, the present picture goes to the new audience.
  const save = async (): Promise<unknown> => {
    const { data } = chosen ?? (await call('media.read', { id: person.avatar ?? '' }))
    return call('profile.setPicture', { picture: { name: chosen?.name ?? 'picture', data }, to })
  }
  return (
    <DialogForm
      action={t('Save')}
      ready={to !== '' && (chosen !== null || person.avatar !== null)}
      submit={save}
      {...(person.avatar !== null && {
        others: <RemoveButton remove={() => call('profile.setPicture', { picture: null })} />,
      })}
    >
      <div className="picture-choice">
        {chosen ? (
          <span className="avatar large">
            <img src={chosen.url} alt="" />
          </span>
        ) : (
          <Avatar person={person} size="large" />
        )}
        <FileTrigger
          acceptedFileTypes={PICTURE_FILES}
          onSelect={(files) => files?.[0] && act(choose(files[0]))}
        >
          <Button icon={ImagePlus}>{t('Choose a photo')}</Button>
        </FileTrigger>
      </div>
      <AudiencePicker to={to} onChange={setTo} />
      <Drift drift={pictureDrift} />
    </DialogForm>
  )
}
