import './welcome.css'
import type { ReactNode } from 'react'
import { LanguagePicker } from '../kit/LanguagePicker.tsx'
import { t } from '../lib/i18n.ts'

const RINGS = [
  { x: 218, y: 236, r: 62, seats: [35, 160, 265] },
  { x: 210, y: 220, r: 118, seats: [100, 205, 240, 335] },
  { x: 200, y: 200, r: 182, seats: [15, 60, 135, 180, 228, 275, 305] },
]

/** The frame of every screen that comes before Kith is open. */
export function Stage({
  title,
  lead,
  children,
}: {
  title: string
  lead: string
  children: ReactNode
}): ReactNode {
  return (
    <main className="stage">
      <div className="stage-art">
        <svg viewBox="0 0 400 400" aria-hidden>
          {RINGS.map(({ x, y, r, seats }) => (
            <g key={r} transform={`translate(${x} ${y})`}>
              <circle r={r} className="art-ring" />
              {seats.map((angle) => (
                <circle key={angle} cx={r} r="11" transform={`rotate(${angle})`} className="art-person" />
              ))}
            </g>
          ))}
          <circle cx="222" cy="240" r="19" fill="#f0a55c" />
        </svg>
        <p>{t('Your people, and nobody in between.')}</p>
      </div>
      <div className="stage-body stack">
        <img src="./icon.svg" alt={t('Kith')} width={52} height={52} />
        <h1>{title}</h1>
        <p className="muted">{lead}</p>
        {children}
        <LanguagePicker />
      </div>
    </main>
  )
}
