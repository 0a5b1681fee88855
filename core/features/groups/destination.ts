/** Turns the audience or the group that a person named into a space. */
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
