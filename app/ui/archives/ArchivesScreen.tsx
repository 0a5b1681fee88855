import './archives.css'
import { Library, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Page } from '../kit/Page.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { ArchiveCard } from './ArchiveCard.tsx'
import { NewArchive } from './NewArchive.tsx'

export default function ArchivesScreen(): ReactNode {
  return (
    <Page
      title={t('Collections')}
      lead={t('Posts and files that friends can search without showing what they look for.')}
      actions={
        <Button kind="primary" icon={Plus} onPress={() => showDialog(t('New collection'), <NewArchive />)}>
          {t('New collection')}
        </Button>
      }
    >
      <Await query={useKith('archives.list', {})}>
        {(archives) =>
          archives.length === 0 ? (
            <Empty
              icon={Library}
              title={t('No collections yet')}
              detail={t('Those that you make, and those that friends share with you, appear here.')}
            />
          ) : (
            archives
              .toSorted((a, b) => Number(!a.own) - Number(!b.own))
              .map((archive) => (
                <Boundary key={archive.id}>
                  <ArchiveCard archive={archive} />
                </Boundary>
              ))
          )
        }
      </Await>
    </Page>
  )
}
