import type { Random } from '../random.ts'
import type { Member } from '../world.ts'
import type { SimEvent } from './scenario.ts'
import type { Society } from './society.ts'

/** Makes `event` happen, and says what it was. A share is of the nodes that are running. */
export async function happen(event: SimEvent, society: Society, random: Random): Promise<string> {
  const { world, anchors } = society
  const running = world.members.filter((member) => member.running)
  const count = 'share' in event ? Math.max(1, Math.round(event.share * running.length)) : 0
  // In the order of their names, since the order in which they finished joining is chance.
  const some = (among: Member[]): Member[] =>
    random.shuffled(among.toSorted((a, b) => a.name.localeCompare(b.name))).slice(0, count)
  const ordinary = running.filter((member) => !anchors.includes(member))

  switch (event.type) {
    case 'leave': {
      const leaving = some(ordinary)
      await society.each('leaving', leaving, (member) => member.stop())
      return `${leaving.length} leave`
    }
    case 'return': {
      const away = world.members.filter((member) => !member.running)
      await society.each('returning', away, (member) => society.restart(member))
      return `${away.length} return`
    }
    case 'join':
      await society.each('joining', Array.from({ length: count }), () => society.addNode(), 2)
      return `${count} join`
    case 'partition': {
      const side = some(ordinary)
      world.partition(
        side,
        world.members.filter((member) => !side.includes(member)),
      )
      return `${side.length} cut off`
    }
    case 'heal':
      await world.heal()
      return 'healed'
    case 'misbehave': {
      const turned = some(
        running.filter(({ behaviour }) => (behaviour === 'honest') !== (event.behaviour === 'honest')),
      )
      for (const member of turned) member.misbehave(event.behaviour)
      return `${turned.length} ${event.behaviour}`
    }
  }
}
