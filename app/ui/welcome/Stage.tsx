import './welcome.css'
import { CircleHelp } from 'lucide-react'
import { Activity, lazy, Suspense, type ReactNode } from 'react'
import { LinkButton } from '../kit/Button.tsx'
import { LanguagePicker } from '../kit/LanguagePicker.tsx'
import { Above, WayBack } from '../kit/Page.tsx'
import { Loading } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { href, route } from '../lib/router.ts'
import { useStore } from '../lib/store.ts'

const HelpScreen = lazy(() => import('../help/HelpScreen.tsx'))

const RINGS = [
  { x: 218, y: 236, r: 62, seats: [35, 160, 265] },
  { x: 210, y: 220, r: 118, seats: [100, 205, 240, 335] },
  { x: 200, y: 200, r: 182, seats: [15, 60, 135, 180, 228, 275, 305] },
]

interface Props {
  title: string
  lead: string
  children: ReactNode
}

function Scene({ title, lead, children }: Props): ReactNode {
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
        <div className="row stage-foot">
          <LanguagePicker />
          <LinkButton kind="quiet" icon={CircleHelp} href={href('help')}>
            {t('Help')}
          </LinkButton>
        </div>
      </div>
    </main>
  )
}

/** The frame of every screen that comes before Kith is open. What was typed waits behind Help. */
export function Stage(props: Props): ReactNode {
  const { screen, id } = useStore(route).now
  const isHelping = screen === 'help'
  return (
    <>
      <Activity mode={isHelping ? 'hidden' : 'visible'}>
        <Scene {...props} />
      </Activity>
      {isHelping && (
        <main className="stage-help">
          <Suspense fallback={<Loading />}>
            <Above value={<WayBack to="" label={t('Back')} />}>
              <HelpScreen key={id} id={id} />
            </Above>
          </Suspense>
        </main>
      )}
    </>
  )
}
