/** Puts an account's parts together, from the bottom layer up. A new feature adds one line here. */
import type { Predicate } from '../wasm/predicate.ts'
import { Audiences } from './audience/audiences.ts'
import { FriendToken } from './audience/friend-token.ts'
import { KeyFiles } from './audience/key-files.ts'
import { Keyring } from './audience/keyring.ts'
import { RestorePoints } from './audience/restore-points.ts'
import type { Clock } from './base/clock.ts'
import type { Events } from './base/events.ts'
import type { Tasks } from './base/tasks.ts'
import { Composer } from './features/posts/composer.ts'
import { Feed } from './features/feed/feed.ts'
import { Posts } from './features/posts/posts.ts'
import { Refresher } from './features/posts/refresher.ts'
import { CircleNames } from './people/circle-names.ts'
import { Circles } from './people/circles.ts'
import { Friends } from './features/friends/friends.ts'
import { Invites } from './features/friends/invites.ts'
import { People } from './people/people.ts'
import { Admin } from './features/groups/admin.ts'
import { Desk } from './spaces/group/desk.ts'
import { Enclave } from './spaces/group/enclave.ts'
import { Entries } from './spaces/group/entries.ts'
import { Epochs } from './spaces/group/epochs.ts'
import { Groups } from './features/groups/groups.ts'
import { Headers } from './spaces/group/headers.ts'
import { Inbox } from './spaces/group/inbox.ts'
import { Joining } from './features/groups/joining.ts'
import { Keeper } from './spaces/group/keeper.ts'
import { Memberships } from './spaces/group/memberships.ts'
import { GroupPosts } from './spaces/group/items.ts'
import { Roll } from './spaces/group/roll.ts'
import { Tree } from './spaces/group/tree.ts'
import { Friendships } from './identity/friendships.ts'
import type { Identity } from './identity/identity.ts'
import { Self } from './identity/self.ts'
import { VaultSync } from './identity/vault-sync.ts'
import { Vault } from './identity/vault.ts'
import { Keeping } from './features/keeping/keeping.ts'
import { Contacts } from './features/matching/contacts/contacts.ts'
import { Authority } from './features/matching/directory/authority.ts'
import { Cards as DirectoryCards } from './features/matching/directory/cards.ts'
import { Owner as DirectoryOwner } from './features/matching/directory/owner.ts'
import { Reader as DirectoryReader } from './features/matching/directory/reader.ts'
import { Answers } from './features/matching/exchange/answers.ts'
import { Asks } from './features/matching/exchange/asks.ts'
import { Intersections } from './features/matching/exchange/intersections.ts'
import { Mailbox } from './features/matching/exchange/mailbox.ts'
import { Mutual } from './features/matching/mutual/mutual.ts'
import { Media } from './features/media/media.ts'
import { Secrets } from './features/meeting/secrets.ts'
import { Whereabouts } from './features/meeting/whereabouts.ts'
import { Messages } from './features/chat/messages.ts'
import { Importer } from './features/moving/importer.ts'
import { Blobs } from './network/blobs.ts'
import { Channels } from './network/channels.ts'
import type { Holders } from './network/holders.ts'
import { Ledger } from './network/ledger.ts'
import type { Network } from './network/network.ts'
import { Records } from './network/records.ts'
import { Releases } from './network/releases.ts'
import { Watches } from './network/watches.ts'
import { Notices } from './people/notices.ts'
import { ReadMarks } from './people/read-marks.ts'
import { Profiles } from './features/profiles/profiles.ts'
import { Helpers } from './features/helpers/helpers.ts'
import type { Roles } from './roles/roles.ts'
import { Batch } from './store/batch.ts'
import { Access } from './features/archives/access.ts'
import { Archives } from './features/archives/archives.ts'
import { Catalogue } from './features/archives/catalogue.ts'
import { Contents } from './features/archives/contents.ts'
import { Keeper as ArchiveKeeper } from './features/archives/keeper.ts'
import { DocumentKeys } from './features/archives/keys.ts'
import { OwnArchives } from './features/archives/record.ts'
import { Searcher } from './features/archives/searcher.ts'
import { Drafts } from './store/drafts.ts'
import { Parked } from './store/parked.ts'
import type { Store } from './store/store.ts'
import { GroupCounts } from './features/polls/group-counts.ts'
import { Outbox } from './features/polls/outbox.ts'
import { Polls } from './features/polls/polls.ts'
import { Tallies } from './features/polls/tallies.ts'
import { Carrier } from './features/threads/carrier.ts'
import { Moderator } from './features/threads/moderator.ts'
import { Remarks } from './features/threads/remarks.ts'
import { Rulings } from './features/threads/rulings.ts'
import { Threads } from './features/threads/threads.ts'
import { Author } from './spaces/wall/author.ts'
import { Opener } from './spaces/wall/opener.ts'
import { OwnHead } from './spaces/wall/own-head.ts'
import { Pages } from './spaces/wall/pages.ts'
import { Publisher } from './spaces/wall/publisher.ts'
import { Walls } from './spaces/wall/walls.ts'

export interface Foundation {
  identity: Identity
  store: Store
  network: Network
  /** The network as reads and writes see it. A benchmark puts its own model of delay here. */
  holders: Holders
  roles: Roles
  predicate: Predicate
  events: Events
  tasks: Tasks
  clock: Clock
}

/** Each part is handed all that came before it, and names in its own type what it uses. */
class Assembly<Parts extends object> {
  readonly parts: Parts

  constructor(parts: Parts) {
    this.parts = parts
  }

  add<Name extends string, Part>(
    name: Name,
    make: (parts: Parts) => Part,
  ): Assembly<Parts & Record<Name, Part>> {
    return new Assembly({ ...this.parts, [name]: make(this.parts) } as Parts & Record<Name, Part>)
  }
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- `Services` is read off this list
export function assemble(foundation: Foundation) {
  return new Assembly(foundation)
    .add('batch', (s) => new Batch(s.store))
    .add('drafts', (s) => new Drafts(s.store))
    .add('parked', (s) => new Parked(s.store, s.events))
    .add('ledger', (s) => new Ledger(s.store, s.holders, s.network.time))
    .add('records', (s) => new Records(s.store, s.holders, s.ledger))
    .add('blobs', (s) => new Blobs(s.records, s.identity.vaultKey))
    .add('releases', (s) => new Releases(s))
    .add('watches', (s) => new Watches(s.records, s.tasks))
    .add('channels', (s) => new Channels(s))
    .add('vault', (s) => new Vault(s.store))
    .add('vaultSync', (s) => new VaultSync(s))
    .add('self', (s) => new Self(s.vault))
    .add('friendships', (s) => new Friendships(s.identity, s.vault))
    .add('audiences', (s) => new Audiences(s))
    .add('friendToken', (s) => new FriendToken(s))
    .add('restorePoints', (s) => new RestorePoints(s))
    .add('keyFiles', (s) => new KeyFiles(s))
    .add('keyring', (s) => new Keyring(s))
    .add('pages', (s) => new Pages(s.store, s.records))
    .add('opener', (s) => new Opener(s))
    .add('walls', (s) => new Walls(s))
    .add('ownHead', (s) => new OwnHead(s))
    .add('author', (s) => new Author(s))
    .add('publisher', (s) => new Publisher(s))
    .add('circleNames', (s) => new CircleNames(s))
    .add('people', (s) => new People(s))
    .add('helpers', (s) => new Helpers(s))
    .add('circles', (s) => new Circles(s))
    .add('readMarks', (s) => new ReadMarks(s))
    .add('notices', (s) => new Notices(s))
    .add('friends', (s) => new Friends(s))
    .add('invites', (s) => new Invites(s))
    .add('media', (s) => new Media(s))
    .add('keeping', (s) => new Keeping(s))
    .add('importer', (s) => new Importer(s))
    .add('posts', (s) => new Posts(s))
    .add('messages', (s) => new Messages(s))
    .add('memberships', (s) => new Memberships(s))
    .add('groupTree', (s) => new Tree(s.blobs))
    .add('groupRoll', (s) => new Roll(s.groupTree))
    .add('groupEnclave', (s) => new Enclave(s))
    .add('groupHeaders', (s) => new Headers(s))
    .add('groupEpochs', (s) => new Epochs(s))
    .add('groupDesk', (s) => new Desk(s))
    .add('groupInbox', (s) => new Inbox(s))
    .add('groupEntries', (s) => new Entries(s))
    .add('groupKeeper', (s) => new Keeper(s))
    .add('groupAdmin', (s) => new Admin(s))
    .add('groupJoining', (s) => new Joining(s))
    .add('groups', (s) => new Groups(s))
    .add('meetingSecrets', (s) => new Secrets(s))
    .add('whereabouts', (s) => new Whereabouts(s))
    .add('remarks', (s) => new Remarks(s))
    .add('groupPosts', (s) => new GroupPosts(s))
    .add('composer', (s) => new Composer(s))
    .add('refresher', (s) => new Refresher(s))
    .add('ownArchives', (s) => new OwnArchives(s.vault))
    .add('archiveContents', (s) => new Contents(s))
    .add('archiveAccess', (s) => new Access(s))
    .add('archiveKeeper', (s) => new ArchiveKeeper(s))
    .add('archiveCatalogue', (s) => new Catalogue(s))
    .add('archiveKeys', (s) => new DocumentKeys(s))
    .add('archiveSearcher', (s) => new Searcher(s))
    .add('archives', (s) => new Archives(s))
    .add('mailbox', (s) => new Mailbox(s))
    .add('answers', (s) => new Answers(s))
    .add('asks', (s) => new Asks(s))
    .add('intersections', (s) => new Intersections(s))
    .add('mutual', (s) => new Mutual(s))
    .add('contacts', (s) => new Contacts(s))
    .add('directoryCards', (s) => new DirectoryCards(s))
    .add('directoryAuthority', (s) => new Authority(s))
    .add('directoryOwner', (s) => new DirectoryOwner(s))
    .add('directoryReader', (s) => new DirectoryReader(s))
    .add('tallies', (s) => new Tallies(s))
    .add('tallyOutbox', (s) => new Outbox(s))
    .add('polls', (s) => new Polls(s))
    .add('groupCounts', (s) => new GroupCounts(s))
    .add('rulings', (s) => new Rulings(s))
    .add('threadCarrier', (s) => new Carrier(s))
    .add('moderator', (s) => new Moderator(s))
    .add('threads', (s) => new Threads(s))
    .add('feed', (s) => new Feed({ ...s, activity: (post) => s.threads.activity(post) }))
    .add('profiles', (s) => new Profiles(s)).parts
}

export type Services = ReturnType<typeof assemble>
