import type { ContactView, PersonView } from '../../people/views.ts'

/** How the readers of one of your fields differ from its audience today. Saving it again makes them the same. */
export interface DriftView {
  /** In the audience, but without the key: merely being outside an excluded circle does not grant an existing field. */
  missing: PersonView[]
  /** No longer in the audience, but they still have the key. */
  former: PersonView[]
}

export interface FieldView {
  /** Free text, such as `About` or `Phone`. */
  label: string
  value: string
  /** Only on your own fields. */
  audience: string | null
  drift?: DriftView
}

export interface ProfileView {
  person: ContactView
  fields: FieldView[]
  /** Only on your own profile, when it has a picture. */
  pictureAudience: string | null
  pictureDrift?: DriftView
}
