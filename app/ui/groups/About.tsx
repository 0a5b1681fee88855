import { ImagePlus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import { PICTURE_FILES } from '../composer/attachments.tsx'
import { readPicture } from '../composer/upload.ts'
import { Button } from '../kit/Button.tsx'
import { DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import type { GroupView } from '../lib/types.ts'

function About({ group }: { group: GroupView }): ReactNode {
  const [description, setDescription] = useState(group.description)
  // `null` takes the picture away, and `undefined` leaves it.
  const [file, setFile] = useState<{ name: string; data: Uint8Array } | null>()
  const choose = (chosen: File): void => act(readPicture(chosen).then(setFile))
  const save = (): Promise<unknown> =>
    call('groups.describe', {
      group: group.id,
      description,
      picture: file,
    })
  return (
    <DialogForm action={t('Save')} submit={save}>
      <Field
        label={t('What is this group for?')}
        rows={4}
        value={description}
        onChange={setDescription}
        autoFocus
      />
      <div className="row">
        <FileTrigger acceptedFileTypes={PICTURE_FILES} onSelect={(files) => files?.[0] && choose(files[0])}>
          <Button icon={ImagePlus}>{t('Choose a photo')}</Button>
        </FileTrigger>
        {file && <bdi className="hint clip">{file.name}</bdi>}
        {(file ?? (file === undefined && group.picture)) && (
          <Button kind="quiet" onPress={() => setFile(null)}>
            {t('No picture')}
          </Button>
        )}
      </div>
      <p className="hint">
        {t('Someone who has been removed could still see these, like the group’s name.')}
      </p>
    </DialogForm>
  )
}

export function showAbout(group: GroupView): void {
  showDialog(t('Description and picture'), <About group={group} />)
}
