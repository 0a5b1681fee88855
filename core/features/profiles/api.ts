import { z } from 'zod'
import { pull, route, who, type Published } from '../../base/route.ts'
import type { PersonView } from '../../people/views.ts'
import { wholeFile } from '../media/api.ts'
import type { Services } from './module.ts'
import type { ProfileView } from './views.ts'

/** Left out, the audience stays as it is; a new field goes to `friends`. */
const to = z.string().optional()

export const profilesApi = {
  /** Without `who`, your own. Any id works: a stranger's shows what they made public. */
  'profile.get': route({ who: who.optional(), pull }, async (s: Services, i): Promise<ProfileView> => {
    if (i.pull && i.who !== undefined) await s.refresher.pull(i.who)
    return s.profiles.get(i.who)
  }),
  /** Your own profile as a friend sees it, or with `who: null` as a stranger does. */
  'profile.viewAs': route({ who: who.nullable() }, (s: Services, i): ProfileView => s.profiles.viewAs(i.who)),
  /** Those who were your friends once, and so can still read what they were given. */
  'profile.formerFriends': route({}, (s: Services): PersonView[] => s.profiles.formerFriends()),
  'profile.rename': route({ name: z.string() }, (s: Services, i): Promise<Published> =>
    s.profiles.rename(i.name),
  ),
  /** Unlike `profile.setField`, it refuses a label that your profile already has. */
  'profile.addField': route(
    { label: z.string(), value: z.string(), to },
    (s: Services, i): Promise<Published> => s.profiles.addField(i.label, i.value, i.to),
  ),
  /** `null` removes the field. */
  'profile.setField': route(
    { label: z.string(), value: z.string().nullable(), to },
    (s: Services, i): Promise<Published> => s.profiles.setField(i.label, i.value, i.to),
  ),
  'profile.setPicture': route({ picture: wholeFile.nullable(), to }, (s: Services, i): Promise<Published> =>
    s.profiles.setPicture(i.picture, i.to),
  ),
}
