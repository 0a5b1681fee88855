import { mkdirSync } from 'node:fs'
import type { Command } from 'commander'
import { fileError } from '../../host/file-error.ts'
import { uploadFiles } from '../attachments.ts'
import type { Commands } from '../cli.ts'
import { withDestination, type DestinationFlags } from '../flags.ts'
import { repeated } from '../input.ts'
import { attachmentLine, count, joined, nameOf, shortId, table, when } from '../render.ts'

interface PhotoFlags {
  caption?: string[]
  fullQuality?: boolean
}

const withPhotos = (command: Command): Command =>
  command
    .argument('<FILE...>', 'photos and videos')
    .option('--caption <TEXT>', 'a caption, in the same order as the files (repeatable)', repeated)
    .option('--full-quality', 'keep photos at their own size')

export const albumCommands: Commands = (program, cli) => {
  const albums = program.command('album').description('many photos under one name, which can be added to')
  const upload = (attach: string[], { caption, fullQuality }: PhotoFlags): ReturnType<typeof uploadFiles> =>
    uploadFiles(cli, { attach, alt: caption, fullQuality })

  withDestination(withPhotos(albums.command('create <NAME>')), 'who may see it')
    .description('make an album')
    .action(async (name: string, files: string[], flags: PhotoFlags & DestinationFlags) => {
      const { to, group, chat } = flags
      // A mistyped audience should not show only after every photo has been prepared.
      if (group === undefined && chat === undefined) await cli.call('audience.preview', { to })
      const made = await cli.call('albums.create', {
        name,
        to,
        group,
        chat,
        attachments: await upload(files, flags),
      })
      await cli.publishedWithFiles(
        made,
        `Made ${name} (${shortId(made.id)}), with ${count(files.length, 'file')}.`,
        files,
      )
    })

  withPhotos(albums.command('add <ALBUM>'))
    .description('add to your album, or to one in a group or a chat')
    .action(async (given: string, files: string[], flags: PhotoFlags) => {
      const { id: album, name } = await cli.call('albums.get', { album: given, pull: cli.pull })
      const added = await cli.call('albums.add', { album, attachments: await upload(files, flags) })
      await cli.publishedWithFiles(added, `Added ${count(files.length, 'file')} to ${name}.`, files)
    })

  albums
    .command('show <ALBUM>')
    .description("list an album's photos")
    .action(async (album: string) => {
      const view = await cli.call('albums.get', { album, pull: cli.pull })
      const details = joined(shortId(view.id), `by ${nameOf(view.owner)}`, view.place && `in ${view.place}`)
      cli.print(view, [{ title: view.name, details }, ...view.attachments.map(attachmentLine)])
    })

  albums
    .command('list')
    .description('list the albums that you can see, the newest first')
    .action(async () => {
      if (cli.pull) await cli.call('sync', {})
      const all = await cli.call('albums.list', {})
      const rows = all.map((each) => [
        each.name,
        shortId(each.id),
        nameOf(each.owner),
        when(each.time),
        count(each.count, 'file'),
      ])
      cli.list(all, () => table(rows), 'No albums yet. Make one with "kith album create NAME FILE...".')
    })

  albums
    .command('caption <ALBUM> <ATTACHMENT> <TEXT>')
    .description('give a photo of yours another caption')
    .action(async (album: string, picture: string, caption: string) =>
      cli.published(await cli.call('albums.caption', { album, picture, caption }), 'Saved.'),
    )

  albums
    .command('remove <ALBUM> <ATTACHMENT>')
    .description('take a photo of yours out of an album')
    .action(async (album: string, picture: string) =>
      cli.published(await cli.call('albums.remove', { album, picture }), 'Removed.'),
    )

  albums
    .command('save <ALBUM> <DIR>')
    .description('write all of an album to a folder')
    .action(async (album: string, folder: string) => {
      const { attachments } = await cli.call('albums.get', { album, pull: cli.pull })
      const { saveAll } = await import('../../host/saving.ts')
      try {
        mkdirSync(folder, { recursive: true })
      } catch (error) {
        throw fileError('write', folder, error)
      }
      const files = await saveAll(
        (await cli.profile()).kith,
        attachments.map(({ id }) => id),
        folder,
      )
      cli.print({ files }, [`Saved ${count(files.length, 'file')} to ${folder}.`])
    })
}
