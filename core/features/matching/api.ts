import { z } from 'zod'
import { bytesUpTo } from '../../base/codec.ts'
import { HOUR, LIMITS, MINUTE, SECOND } from '../../base/limits.ts'
import { pull, route, who, type Published } from '../../base/route.ts'
import type { PersonView } from '../../people/views.ts'
import { asked } from './exchange/outcomes.ts'
import { agreed } from '../helpers/helpers.ts'
import type { Services } from './module.ts'
import { PLAIN_PROTOCOLS } from './toolkit/protocols.ts'
import type * as Views from './views.ts'
import { compute } from './workers.ts'

/** How long to wait for an answer by mail, in ms, before failing with `pending`. */
const wait = z
  .number()
  .min(0)
  .max(10 * MINUTE)
  .default(8 * SECOND)
const text = z.string().optional()
const directory = z.string()
const table = bytesUpTo(LIMITS.directoryFileBytes)
const edition = {
  encoding: text,
  to: text,
  box: text,
  /** The sets of columns that one look-up can join. */
  combinations: z.array(z.array(z.string())).max(LIMITS.directoryCombinations).optional(),
  agreed,
  wait,
}

export const matchApi = {
  'match.preview': route({ file: table, encoding: text }, (s: Services, i): Promise<Views.PreviewView> =>
    compute(s.pool, 'previewFile', i.file, i.encoding),
  ),
  /** Friends who wait for our consent to compare. */
  'match.requests': route({ pull }, async (s: Services, i): Promise<Views.ComparisonView[]> => {
    if (i.pull) await s.answers.pull()
    return s.contacts.requests()
  }),
  /** Takes back consent, and turns down a waiting request. */
  'match.decline': route(
    { what: z.enum(['contacts', 'interests']), who },
    (s: Services, i): Promise<Published> => s.contacts.decline(i.what, i.who),
  ),

  /** Asks a friend, or someone who has asked to be one. */
  'mutual.find': route(
    { who, protocol: z.enum(PLAIN_PROTOCOLS).default('jl10'), wait },
    (s: Services, i): Promise<Views.MutualView> => s.mutual.find(i.who, i.protocol, i.wait),
  ),
  'mutual.last': route({ who }, (s: Services, i): Views.MutualView | null => s.mutual.last(i.who)),
  /** Each `outcome` call takes in an answer that has come, and says where the last question stands. */
  'mutual.outcome': route({ who }, (s: Services, i): Promise<Views.Outcome<PersonView[]> | null> =>
    s.mutual.outcome(i.who),
  ),
  'mutual.settings': route({}, (s: Services): Views.MatchSettingsView => s.mutual.settings()),
  'mutual.configure': route(
    { answers: z.boolean().optional(), listed: z.boolean().optional() },
    (s: Services, i): Promise<Published> => s.mutual.configure(i),
  ),

  /** `region` is the country of numbers that name none, as two letters. */
  'contacts.import': route(
    { file: bytesUpTo(LIMITS.contactFileBytes), encoding: text, region: text },
    (s: Services, { file, ...choices }): Promise<Views.ContactsImportView> =>
      s.contacts.import(file, choices),
  ),
  'contacts.list': route({}, (s: Services): Views.AddressView[] => s.contacts.list()),
  'contacts.clear': route({}, (s: Services): void => s.contacts.clear()),
  /** Also gives our consent, as `interests.match` does. */
  'contacts.match': route({ who, wait }, (s: Services, i): Promise<Views.AddressView[]> =>
    s.contacts.sharedContacts(i.who, i.wait),
  ),
  'contacts.outcome': route({ who }, (s: Services, i): Promise<Views.Outcome<Views.AddressView[]> | null> =>
    s.contacts.contactsOutcome(i.who),
  ),
  'interests.outcome': route({ who }, (s: Services, i): Promise<Views.Outcome<string[]> | null> =>
    s.contacts.interestsOutcome(i.who),
  ),
  'interests.list': route({}, (s: Services): string[] => s.contacts.interests()),
  'interests.set': route({ interests: z.array(z.string()) }, (s: Services, i): Promise<Published> =>
    s.contacts.setInterests(i.interests),
  ),
  'interests.match': route({ who, wait }, (s: Services, i): Promise<string[]> =>
    s.contacts.sharedInterests(i.who, i.wait),
  ),

  /** With an `authority`, who may be `me`, a member can ask only what that person has signed for them. */
  'directories.create': route(
    { name: z.string(), file: table, authority: text, ...edition },
    (s: Services, i): Promise<Views.BuiltDirectoryView> => s.directoryOwner.create(i.name, i),
  ),
  'directories.update': route(
    { directory, file: table.optional(), ...edition },
    (s: Services, i): Promise<Views.BuiltDirectoryView> => s.directoryOwner.update(i.directory, i),
  ),
  'directories.delete': route({ directory }, (s: Services, i): Promise<Published> =>
    s.directoryOwner.delete(i.directory),
  ),
  'directories.list': route({ pull }, async (s: Services, i): Promise<Views.DirectoryView[]> => {
    if (i.pull) await s.refresher.pull()
    return s.directoryCards.all().map((card) => s.directoryCards.view(card))
  }),
  /** Columns that were not declared together are signed only with `widen`, as the signature then covers just some. */
  'directories.authorise': route(
    { directory, who, ...asked, widen: z.boolean().default(false) },
    (s: Services, i): Promise<Published> => s.directoryAuthority.authorise(i.directory, i.who, i),
  ),
  'directories.query': route(
    {
      directory,
      ...asked,
      limit: z.int().positive().optional(),
      spacing: z.number().min(0).max(HOUR).optional(),
      /** If it has to wait for the owner, `directories.outcome` follows it. */
      remember: z.boolean().default(false),
      pull,
      wait,
    },
    (s: Services, { directory, query, fields, remember, ...asking }): Promise<Record<string, string>[]> =>
      (remember ? s.directoryQueued : s.directoryReader).query(directory, { query, fields }, asking),
  ),
  'directories.outcome': route({ directory }, (s: Services, i): Promise<Views.QueuedView | null> =>
    s.directoryQueued.outcome(i.directory),
  ),
  /** Drops the remembered look-up and its rows. */
  'directories.forget': route({ directory }, (s: Services, i): Promise<void> =>
    s.directoryQueued.forget(i.directory),
  ),
}
