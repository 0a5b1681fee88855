import type { DriftView, ProfileView } from '../../../core/features/profiles/views.ts'
import type { Commands } from '../cli.ts'
import { encodingOption, readUpload, textOrInput, type EncodingFlags } from '../input.ts'
import { indented, joined, nameOf } from '../render.ts'
import type { Line } from '../terminal.ts'

const TO = 'who may see it (default: as before, or friends)'

function driftLines(drift: DriftView | undefined): Line[] {
  const line = (words: string, people: DriftView['former'] = []): Line[] =>
    indented(people.length > 0 ? `  ${words} until you set it again: ${people.map(nameOf).join(', ')}` : '')
  return [...line('Not shown', drift?.missing), ...line('Still shown', drift?.former)]
}

export function profileLines({ person, fields, pictureAudience, pictureDrift }: ProfileView): Line[] {
  const to = (audience: string | null): string => (audience === null ? '' : ` (to ${audience})`)
  return [
    { title: nameOf(person), details: joined(person.id, person.circles.join(', ')) },
    ...indented(person.avatar ? `Picture${to(pictureAudience)}: ${person.avatar}` : ''),
    ...driftLines(pictureDrift),
    ...fields.flatMap(({ label, value, audience, drift }) => [
      ...indented(`${label}${to(audience)}: ${value}`),
      ...driftLines(drift),
    ]),
  ]
}

export const profileCommands: Commands = (program, cli) => {
  const profile = program
    .command('profile')
    .description('show a profile, or change your name, picture and fields')

  profile
    .command('show [WHO]', { isDefault: true })
    .description("show your profile, or someone's")
    .action(async (who: string | undefined) => {
      const view = await cli.call('profile.get', { who, pull: cli.pull })
      cli.print(view, profileLines(view))
    })

  profile
    .command('name <NAME>')
    .description('change your name')
    .action(async (name: string) => {
      cli.published(await cli.call('profile.rename', { name }), `You are now ${name}.`)
    })

  profile
    .command('set')
    .description('set a field, which has an audience of its own')
    .argument('<LABEL>', 'such as About or Phone')
    .argument('<TEXT>', '- reads standard input')
    .addOption(encodingOption('standard input'))
    .option('--to <EXPR>', TO)
    .action(async (label: string, text: string, { to, encoding }: EncodingFlags & { to?: string }) => {
      const value = await textOrInput(text, { encoding })
      cli.published(await cli.call('profile.setField', { label, value, to }), `Set ${label}.`)
    })

  profile
    .command('unset <LABEL>')
    .description('remove a field')
    .action(async (label: string) => {
      cli.published(await cli.call('profile.setField', { label, value: null }), `Removed ${label}.`)
    })

  profile
    .command('picture <FILE>')
    .description('set your picture')
    .option('--to <EXPR>', TO)
    .action(async (file: string, { to }: { to?: string }) => {
      const picture = await readUpload(file)
      cli.published(await cli.call('profile.setPicture', { picture, to }), 'Set your picture.')
    })

  profile
    .command('unset-picture')
    .description('remove your picture')
    .action(async () => {
      cli.published(await cli.call('profile.setPicture', { picture: null }), 'Removed your picture.')
    })
}
