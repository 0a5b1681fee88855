/** Flags that several commands share, so that they are spelled and explained alike. */
import { Option, type Command } from 'commander'
import { repeated, wholeNumber } from './input.ts'

export interface HistoryFlags {
  history?: boolean
}

export interface PageFlags {
  limit: number
  after?: string
}

/** With neither flag, `history` stays undefined and the node decides. */
export function withHistory(command: Command): Command {
  return command
    .option('--history', 'share earlier posts, even with someone who was removed before')
    .option('--no-history', 'share only what is posted from now on')
}

export function withAttachments(command: Command): Command {
  return command
    .option('--attach <FILE>', 'add a photo or any file (repeatable)', repeated)
    .option('--alt <TEXT>', 'describe an attachment, in the same order (repeatable)', repeated)
    .option('--full-quality', 'keep photos at their own size')
}

export interface DestinationFlags {
  to: string
  group?: string
  chat?: string
}

export function withDestination(command: Command, audience: string): Command {
  return command
    .option('--to <EXPR>', audience, 'friends')
    .addOption(new Option('--group <GROUP>', 'put it in a group instead').conflicts('to'))
    .addOption(
      new Option(
        '--chat <CHAT>',
        "put it in a chat instead, or with a friend's id in your conversation",
      ).conflicts(['to', 'group']),
    )
}

/** Commander keeps the flag as `yes`, and the node calls it `agreed`. */
export function withAgreement(command: Command): Command {
  return command
    .option('--yes', 'let people in the audience help, if nobody else can')
    .on('option:yes', () => command.setOptionValue('agreed', true))
}

export function limitOption(): Option {
  return new Option('--limit <N>', 'show at most this many').argParser(wholeNumber(1)).default(50)
}

export function withPages(command: Command): Command {
  return command.addOption(limitOption()).option('--after <POST>', 'go on from this post, the last of a page')
}
