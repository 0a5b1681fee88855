/** Friends who have only laptops, with the settings that the app starts with. */
import { DAY, MINUTE } from '../base/limits.ts'
import type { Member, World } from './world.ts'

/** The first is a friend of all the others, who are strangers to each other. */
export async function laptops(world: World, names: string[]): Promise<Member[]> {
  const people: Member[] = []
  for (const name of names)
    people.push(await world.person(name, { mode: 'serve', helps: 'friends', length: 2 }))
  const [host, ...others] = people as [Member, ...Member[]]
  for (const friend of others) await world.befriend(host, friend)
  await world.until(async () => (await host.call('helpers.list', {})).length >= others.length)
  return people
}

/** Closes every other laptop of the world, and then leaves these open together for a while. */
export async function onlyOn(world: World, ...open: Member[]): Promise<void> {
  for (const member of world.members) if (member.running && !open.includes(member)) await member.stop()
  for (const member of open) await member.start()
  await world.clock.sleep(2 * MINUTE)
}

/** For so many days, these laptops are open together once a day, and the others never. */
export async function daily(world: World, days: number, ...open: Member[]): Promise<void> {
  for (let day = 0; day < days; day++) {
    await onlyOn(world)
    await world.clock.sleep(DAY)
    await onlyOn(world, ...open)
  }
}
