/** Turns the audience or the group that a person named into a space. */
import { z } from 'zod'
import { isAtom, type Rule } from '../../audience/rule.ts'
import { KithError } from '../../base/errors.ts'
import type { Space } from '../../spaces/space.ts'
import { Wall } from '../../spaces/wall/space.ts'
import type { Services } from './module.ts'

/** How the vault names an audience: a stored rule on our own wall, or a group. */
export type Destination = { rule: string } | { group: string }

export function ownWall(services: Services, rule: Rule): Space {
  return new Wall(services, services.identity.id, rule, services.circles.standing(rule))
}

export function spaceAt(services: Services, destination: Destination): Space {
  if ('group' in destination) return services.spaces.of({ space: destination.group })
  return ownWall(services, services.audiences.attributes.rule(destination.rule))
}

/** A group by its name or id, which we must be in as of now, or else an audience expression. */
export async function chooseDestination(
  { groups, groupEntries, circles, audiences }: Services,
  { to, group: given }: { to?: string | undefined; group?: string | undefined },
  whyNotPublic: string,
): Promise<Destination> {
  if (given === undefined) {
    const rule = circles.rule(to ?? '')
    if (isAtom(rule, 'public')) throw new KithError('bad-audience', whyNotPublic)
    return { rule: audiences.attributes.saveRule(rule) }
  }
  const group = await groups.find(given)
  await groups.pullOne(group)
  groupEntries.requireMember(group)
  return { group }
}

/** The fields of a call that makes something for an audience, or in a group or a chat instead. */
export const addressed = {
  to: z.string().default('friends'),
  group: z.string().optional(),
  chat: z.string().optional(),
}
type Addressed = z.output<z.ZodObject<typeof addressed>>

/** A chat or a conversation, a group, or else our own wall for an audience expression. */
export async function chooseSpace(services: Services, { to, group, chat }: Addressed): Promise<Space> {
  const { spaces, chats, groups, circles } = services
  if (chat !== undefined) return spaces.of({ space: await chats.find(chat) })
  if (group === undefined) return ownWall(services, circles.rule(to))
  const id = await groups.find(group)
  await groups.pullOne(id)
  return spaces.of({ space: id })
}
