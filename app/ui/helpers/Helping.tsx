import type { ReactNode } from 'react'
import { confirm } from '../kit/dialogs.tsx'
import { Tick } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { Await } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'

const choose = (whom: { helps?: boolean; friends?: boolean }): Promise<void> =>
  call('helpers.own', whom).then(() => refresh('helpers.own'))

async function stop(): Promise<void> {
  const { counts, archives, directories } = (await call('helpers.own', {})).duties
  const kept = archives + directories
  if (counts + kept === 0) return choose({ friends: false })
  const costs = [
    counts > 0 &&
      t(
        'This computer is counting {counts, plural, one {a poll or a group’s count} other {# polls and groups’ counts}}, which would have to be started again.',
        { counts },
      ),
    kept > 0 &&
      t(
        'This computer keeps {kept, plural, one {a collection or directory} other {# collections and directories}}, which nobody can use until Kith has found another place.',
        { kept },
      ),
  ]
  confirm(t('Stop helping?'), costs.filter(Boolean).join(' '), t('Stop helping'), () =>
    choose({ friends: false }),
  )
}

export function Helping(): ReactNode {
  return (
    <Section title={t('Helping others')}>
      <p>
        <a href={href('storage')}>{t('Choose how much room this device gives to others')}</a>
      </p>
      <Await query={useKith('helpers.own', {})}>
        {({ helps, friends }) => (
          <>
            <Tick
              label={t('Help my friends with their secret polls, collections and directories')}
              hint={t('You cannot read what this computer keeps for them.')}
              isSelected={friends}
              onChange={(on) => act(on ? choose({ friends: true }) : stop())}
            />
            {friends && (
              <Tick
                label={t('Also help people who are not my friends')}
                hint={t('Anyone who asks then learns that this computer is yours.')}
                isSelected={helps}
                onChange={(on) => act(choose({ helps: on, friends: true }))}
              />
            )}
          </>
        )}
      </Await>
    </Section>
  )
}
