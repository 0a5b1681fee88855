import type { SimNode } from '../nodes.ts'
import type { SimEvent } from './scenario.ts'
import type { Society } from './society.ts'

/** Makes `event` happen, and says what it was. A share is of the nodes that are running. */
export async function happen(event: SimEvent, society: Society): Promise<string> {
  const { network, anchors, random } = society
  const running = network.nodes.filter((node) => node.running)
  const count = 'share' in event ? Math.max(1, Math.round(event.share * running.length)) : 0
  const owners = new Map([...society.people.values()].map(({ node, plan }) => [node, plan.name]))
  // In the order of their owners' names, since the order in which they finished joining is chance.
  const byOwner = (a: SimNode, b: SimNode): number => (owners.get(a) ?? '').localeCompare(owners.get(b) ?? '')
  const some = (among: SimNode[]): SimNode[] => random.shuffled(among.toSorted(byOwner)).slice(0, count)
  const ordinary = running.filter((node) => !anchors.includes(node))

  switch (event.type) {
    case 'leave': {
      const leaving = some(ordinary)
      await society.each('leaving', leaving, (node) => node.stop())
      return `${leaving.length} leave`
    }
    case 'return': {
      const away = network.nodes.filter((node) => !node.running)
      await society.each('returning', away, (node) => node.start())
      return `${away.length} return`
    }
    case 'join':
      await society.each('joining', Array.from({ length: count }), () => society.addNode(), 2)
      return `${count} join`
    case 'partition': {
      const side = some(ordinary)
      await network.partition(side)
      society.isPartitioned = true
      return `${side.length} cut off`
    }
    case 'heal':
      await network.heal()
      society.isPartitioned = false
      return 'healed'
    case 'misbehave': {
      const turned = some(
        running.filter(({ behaviour }) => (behaviour === 'honest') !== (event.behaviour === 'honest')),
      )
      for (const node of turned) await node.misbehave(event.behaviour)
      return `${turned.length} ${event.behaviour}`
    }
  }
}
