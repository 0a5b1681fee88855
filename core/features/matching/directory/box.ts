/** An owner's dealings with the helper that keeps a directory. */
import { toHex } from '../../../base/bytes.ts'
import { toKithError } from '../../../base/errors.ts'
import type { PersonId } from '../../../identity/id.ts'
import { DROP, editionOf } from '../../../roles/directory/server.ts'
import { unlessPending } from '../../helpers/errands.ts'
import type { Helper } from '../../helpers/helpers.ts'
import type { Services } from '../module.ts'

const warning = (names: string): string =>
  `Only people who can look in it are free to keep it, so ${names} would, or another of them if that one leaves: with an altered Kith they could work out who looks up whom.`

/** A new edition stays on a server until that is lost. A friend's laptop that is away need not hold it up. */
export async function chooseBox(
  { helpers, helperContacts }: Services,
  { named, old }: { named: string | undefined; old: Helper | undefined },
  audience: PersonId[],
  agreed: boolean | undefined,
): Promise<Helper> {
  const isLaptop = old?.inbox !== undefined && old.operator === undefined
  const stays = old && !isLaptop && !helperContacts.isLost(old, 'directly')
  const wanted = { role: 'box', address: named ?? (stays ? old.address : undefined), current: old } as const
  return (await helpers.choose([wanted], { audience, agreed, warning }))[0] as Helper
}

/** Resolves to whether the box has been told, or will find the request in its inbox. */
export function dropEdition(
  { helperErrands, tasks }: Services,
  box: Helper,
  secret: Uint8Array,
): Promise<boolean> {
  return helperErrands
    .run({ topic: `drop/${toHex(editionOf(secret))}`, helpers: [box], as: 'device' }, (line) =>
      line.call(box.address, DROP, { secret }),
    )
    .catch(unlessPending)
    .then(
      () => true,
      (error: unknown) => (tasks.log(`dropping a directory: ${toKithError(error).message}`), false),
    )
}
