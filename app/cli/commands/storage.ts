import type { StorageView } from '../../../core/features/keeping/views.ts'
import type { Commands } from '../cli.ts'
import { wholeNumber } from '../input.ts'
import { count, indented, shortId, size, table } from '../render.ts'
import { warn } from '../terminal.ts'

const MEGABYTE = 2 ** 20

function storageLines({ onlyHere, bytes, room, files, outOfRoom }: StorageView): string[] {
  const waiting = onlyHere.map(({ id, kind, waiting, excerpt }) => [
    kind,
    shortId(id),
    waiting === 'files' ? 'its files' : 'all of it',
    excerpt,
  ])
  const largest = files.largest.map(({ post, bytes, excerpt, lingering }) => [
    shortId(post),
    size(bytes),
    excerpt,
    lingering ? '(from 0.1.0: holders keep it for a year after deletion)' : '',
  ])
  const section = (title: string, rows: string[][]): string[] =>
    rows.length > 0 ? ['', title, ...indented(table(rows).join('\n'))] : []
  return [
    ...table([
      ['Your own', `${size(bytes.own)}, of which ${size(files.bytes)} in ${count(files.count, 'file')}`],
      ['Held for others', `${size(bytes.held)} of ${size(room.held)}`],
      ["Other people's files", `${size(bytes.cached)} of ${size(room.cache)}`],
    ]),
    ...(waiting.length > 0
      ? section('Only on this device:', waiting)
      : ['', 'Nothing is only on this device.']),
    ...section('Your posts with the largest files:', largest),
    ...(outOfRoom
      ? ['', 'Your peers are out of room. Delete some large files, or ask a friend to raise their budget.']
      : []),
  ]
}

export const storageCommands: Commands = (program, cli) => {
  program
    .command('storage')
    .description('show what is only on this device, and what takes room on it')
    .action(async () => {
      const view = await cli.call('storage.get', {})
      cli.print(view, storageLines(view))
    })

  program
    .command('budget')
    .description("set how much disk goes to other people's records and files")
    .argument('<MEGABYTES>', 'such as 2048', wholeNumber(1, 2 ** 30))
    .action(async (megabytes: number) => {
      const bytes = megabytes * MEGABYTE
      await cli.call('network.setBudget', { bytes })
      cli.print({ bytes }, [`The disk budget is ${size(bytes)}.`])
      const { excess } = (await cli.call('storage.get', {})).held
      if (excess > 0)
        warn(`${size(excess)} more was promised to others. It is freed once another node has taken it over.`)
    })
}
