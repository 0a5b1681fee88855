import './profile.css'
import type { ReactNode } from 'react'
import { Avatar } from '../kit/people.tsx'
import { tint } from '../lib/tint.ts'
import type { FieldView, ProfileView } from '../lib/types.ts'
import { RichText } from '../text/RichText.tsx'

interface Props {
  profile: ProfileView
  heading: 'h1' | 'h2'
  actions?: ReactNode
  /** Under the name. */
  detail?: ReactNode
  /** Beside each field. */
  fieldTools?: (field: FieldView) => ReactNode
  children?: ReactNode
}

export function ProfileCard({
  profile: { person, fields },
  heading: Heading,
  actions,
  detail,
  fieldTools,
  children,
}: Props): ReactNode {
  return (
    <div className="card profile">
      <div className="profile-cover tint" style={tint(person.id)} />
      <div className="profile-top">
        <Avatar person={person} size="large" />
        <div className="row">{actions}</div>
      </div>
      <Heading className="profile-name">
        <bdi>{person.name}</bdi>
      </Heading>
      {detail && <div className="row tight hint">{detail}</div>}
      {fields.length > 0 && (
        <dl className="fields">
          {fields.map((field) => (
            <div key={field.label}>
              <dt>
                <bdi>{field.label}</bdi>
              </dt>
              <dd>
                <RichText text={field.value} />
                {fieldTools?.(field)}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {children}
    </div>
  )
}
