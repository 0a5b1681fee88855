/** Accounts for the files of a download that no post uses. */
import type { Skipped } from './source.ts'

/** The first that fits a path counts. */
const REASONS: [RegExp, string][] = [
  [/delete|trash/i, 'You had deleted it.'],
  [/edits?_/i, 'Only the last version of a post comes in.'],
  [/message|inbox|chat/i, 'Kith does not import messages, which are also other people’s.'],
  [
    /comment|reaction|like|bookmark|saved/i,
    'It is about other people’s posts, which are not in the download.',
  ],
  [/friend|follow|connection|contact|block|mute|lists?-/i, 'People become friends in Kith by an invite.'],
  [/article|moment|notes?\.|event|poll|stor(y|ies)/i, 'Kith cannot import this kind of writing.'],
  [/\.zip$/i, 'It is a zip that cannot be opened, or lies too deep. Import it on its own.'],
  [/\.(jpe?g|png|gif|webp|heic|avif|mp4|mov|webm|m4a|mp3)$/i, 'No post in the download uses it.'],
  [/./, 'It is about the account or the download, and holds no posts.'],
]
/** What systems and Kith's own export put beside the real files. */
const LITTER = /(^|\/)(\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$|\.kith-written$)|^([^/]+\/)?index\.html$/i
/** Up to so many are each named. */
const NAMED = 200

/** Long downloads have thousands of such files, which are then counted by folder. */
export function leftOut(paths: string[]): Skipped[] {
  const all = paths
    .filter((path) => !LITTER.test(path))
    .map((item) => ({
      item,
      reason: REASONS.find(([pattern]) => pattern.test(item.replace(/^[^/]*\.zip\//i, '')))?.[1] ?? '',
    }))
  if (all.length <= NAMED) return all
  const folderOf = (path: string): string => path.split('/').slice(0, -1).slice(0, 3).join('/')
  return [...Map.groupBy(all, ({ item, reason }) => `${folderOf(item)}\n${reason}`).values()].flatMap(
    (alike) => {
      const [{ item, reason }] = alike as [Skipped]
      return alike.length === 1
        ? alike
        : {
            item: `${alike.length.toLocaleString('en')} files in ${folderOf(item) || 'the top folder'}`,
            reason,
          }
    },
  )
}
