import { iso } from '../../base/clock.ts'
import type { Network } from '../../network/network.ts'
import { contentOf, viewAttachment } from '../../spaces/attachment.ts'
import { POST, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { StorageView } from './views.ts'

const LARGEST = 10
const EXCERPT = 80

type Said = {
  text: string
  warning?: string | undefined
  attachments: { name?: string | null; alt: string }[]
}

function excerptOf({ text, warning, attachments }: Said): string {
  const files = attachments.map(({ name, alt }) => name ?? alt).filter(Boolean)
  return (warning ?? (text || files.join(', '))).slice(0, EXCERPT).toWellFormed()
}

const shown = (post: Post): Said => ({ ...post, attachments: post.attachments.map(viewAttachment) })

function ofAccount(account: Services): Pick<StorageView, 'onlyHere' | 'files'> {
  const { identity, store, ledger, blobs, feed, chats, messagePages } = account
  const posts = store
    .all<PostRow>('SELECT * FROM posts WHERE author = ? AND content NOT NULL', identity.id)
    .map((row) => ({ row, post: POST.decode(row.content), waiting: feed.waiting(row) }))
  const onlyHere: StorageView['onlyHere'] = [
    ...posts.flatMap(({ row: { id, time }, post, waiting }) =>
      waiting
        ? {
            id,
            kind: 'post' as const,
            waiting,
            time: iso(time),
            excerpt: excerptOf(shown(post)),
            person: null,
          }
        : [],
    ),
    ...messagePages.waiting().flatMap(({ row, view: last }) => {
      const [{ waiting, time }, { id, name }] = [last, chats.named(row.space)]
      const about = {
        id: last.id,
        kind: 'message' as const,
        time,
        excerpt: excerptOf(last),
        person: { id, name },
      }
      return waiting ? { ...about, waiting } : []
    }),
  ]
  const largest = posts
    .map(({ row, post }) => ({
      post: row.id,
      bytes: post.attachments.reduce((sum, each) => sum + contentOf(each).size, 0),
      time: iso(row.time),
      excerpt: excerptOf(shown(post)),
      files: post.attachments,
    }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes)
  return {
    onlyHere: onlyHere
      .filter(({ waiting }) => waiting !== 'elsewhere')
      .sort((a, b) => b.time.localeCompare(a.time)),
    files: {
      count: account.media.own().length,
      bytes: ledger.bytes('file'),
      largest: largest.slice(0, LARGEST).map(({ files, ...rest }) => ({
        ...rest,
        lingering: !files.every(({ blob }) => blobs.canRelease(blob)),
      })),
    },
  }
}

/** What takes room on this device, and what is nowhere else. It needs no account. */
export function describeStorage({ budget, held }: Network, account: Services | undefined): StorageView {
  const freeDisk = budget.freeDisk()
  return {
    ...(account ? ofAccount(account) : { onlyHere: [], files: { count: 0, bytes: 0, largest: [] } }),
    bytes: {
      own: account?.ledger.bytes() ?? 0,
      held: held.usage().bytes,
      cached: account?.records.cachedBytes ?? 0,
    },
    room: {
      budget: budget.bytes,
      held: budget.held,
      cache: budget.cache,
      suggested: budget.suggested,
      freeDisk: Number.isFinite(freeDisk) ? freeDisk : null,
    },
    held: { spare: held.spareBytes, excess: held.excess, full: held.isFull({ media: true }) },
    outOfRoom: (account?.ledger.unstored().refused ?? 0) > 0,
  }
}
