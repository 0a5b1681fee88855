import { Feather, UserPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { showAccept, showInvite } from '../connect/dialogs.tsx'
import { Button } from '../kit/Button.tsx'
import { Offer } from '../kit/Offer.tsx'
import { Section } from '../kit/Page.tsx'
import { compose } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { useKith, useShellState } from '../lib/queries.ts'

/** Leads a newcomer to a first friend and a first post, in either order. Each step goes once it is done. */
export function FirstSteps(): ReactNode {
  const people = useKith('people.list', {}).data
  const own = useKith('feed.list', { from: 'me', limit: 1 }).data
  const demo = useShellState().data?.demo
  if (!people || !own || demo) return null
  const [needsFriend, needsPost] = [people.length === 0, own.length === 0 && people.length <= 1]
  if (!needsFriend && !needsPost) return null
  return (
    <Section title={t('First steps')}>
      {needsFriend && (
        <Offer
          title={t('Start with one friend')}
          detail={t('Your first friend comes by an invite. They can then introduce you to others.')}
        >
          <Button kind="primary" icon={UserPlus} onPress={showInvite}>
            {t('Invite a friend')}
          </Button>
          <Button onPress={() => showAccept()}>{t('Use an invite')}</Button>
        </Offer>
      )}
      {needsPost && (
        <Offer
          title={t('Say hello')}
          detail={t(
            'You choose who can read each post. Friends who come later can read it too, if you let them.',
          )}
        >
          <Button icon={Feather} onPress={compose}>
            {t('Write your first post')}
          </Button>
        </Offer>
      )}
    </Section>
  )
}
