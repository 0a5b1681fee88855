import './shell.css'
import { useMutation } from '@tanstack/react-query'
import { Compass, Drama } from 'lucide-react'
import { Suspense, useEffect, type ReactNode } from 'react'
import { showAccept } from '../connect/dialogs.tsx'
import { Button, LinkButton } from '../kit/Button.tsx'
import { Above, Page, Showing } from '../kit/Page.tsx'
import { Boundary, Empty, Loading } from '../kit/states.tsx'
import { complain } from '../kit/toasts.tsx'
import { arrivedInvite, currentPage, shortcutsWanted } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { quietly } from '../lib/node.ts'
import { useShellState } from '../lib/queries.ts'
import { href, route, type Place } from '../lib/router.ts'
import { useStore } from '../lib/store.ts'
import { loadPreferences } from '../settings/preferences.ts'
import { leaveDemo } from '../welcome/progress.ts'
import { Navigation } from './Navigation.tsx'
import { Nearby } from './Nearby.tsx'
import { SCREENS } from './screens.ts'
import { onShortcut, showShortcuts } from './shortcuts.tsx'

function DemoBanner(): ReactNode {
  const leave = useMutation({ mutationFn: leaveDemo, onError: complain })
  return (
    <aside className="demo-banner" aria-label={t('Demo')}>
      <Drama />
      <p className="grow">
        <strong>{t('This is a demo town.')}</strong> {t('Its people are fiction. The encryption is real.')}
      </p>
      <div className="row tight">
        <Button className="small" isPending={leave.isPending} onPress={() => leave.mutate(false)}>
          {t('Make your own identity')}
        </Button>
        <Button
          kind="quiet"
          className="small"
          isDisabled={leave.isPending}
          onPress={() => leave.mutate(true)}
        >
          {t('I have one already')}
        </Button>
      </div>
    </aside>
  )
}

function Lost(): ReactNode {
  return (
    <Page title={t('Not found')}>
      <Empty icon={Compass} title={t('There is no such page')}>
        <LinkButton href={href('')}>{t('Go home')}</LinkButton>
      </Empty>
    </Page>
  )
}

function layer(place: Place, showing: boolean): ReactNode {
  const screen = SCREENS.find(({ path }) => path === place.screen)
  const View = screen?.view ?? Lost
  return (
    <div
      key={screen?.steady ? place.screen : href(place.screen, place.id)}
      className="layer"
      inert={!showing}
    >
      <Showing value={showing}>
        <Boundary>
          <Suspense fallback={<Loading />}>
            <Above value={screen && <Nearby screen={screen} />}>
              <View id={place.id} />
            </Above>
          </Suspense>
        </Boundary>
      </Showing>
    </div>
  )
}

export function Frame(): ReactNode {
  const { now, behind } = useStore(route)
  const invite = useStore(arrivedInvite)
  const demo = useShellState().data?.demo

  useEffect(() => {
    quietly(loadPreferences())
    window.addEventListener('keydown', onShortcut)
    return () => window.removeEventListener('keydown', onShortcut)
  }, [])
  useEffect(() => shortcutsWanted.subscribe(showShortcuts), [])
  useEffect(() => {
    if (invite === null) return
    arrivedInvite.set(null)
    showAccept(invite)
  }, [invite])

  return (
    <div className="frame">
      <Button className="skip" kind="primary" onPress={() => currentPage()?.focus()}>
        {t('Skip to the page')}
      </Button>
      {demo && <DemoBanner />}
      <Navigation />
      <main>{[behind && layer(behind, false), layer(now, true)]}</main>
    </div>
  )
}
