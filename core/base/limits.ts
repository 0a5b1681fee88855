const KiB = 1024
const MiB = 1024 * KiB

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** Every limit on what a person, a peer or a file may bring. */
export const LIMITS = {
  // What people write, in UTF-16 code units unless it says bytes
  name: 100,
  postText: 50_000,
  commentText: 10_000,
  messageText: 10_000,
  warningText: 200,
  altText: 1500,
  fileName: 200,
  fieldText: 1000,
  reactionText: 32,
  bookmarks: 10_000,
  mentions: 100,
  fields: 100,
  moderatedComments: 3500,
  answersPerInvite: 1000,
  /** Of a message or a comment, and as many of a post's as 0.1.0 shows. */
  attachments: 10,
  postAttachments: 500,
  /** A photo as it is sent, and the largest file that 0.1.0 takes. */
  fileBytes: 25 * MiB,
  /** The list of its blocks must fit one block. */
  largeFileBytes: 2000 * MiB,
  openUploads: 64,
  /** With its seal, it fits a block of 16 KiB. */
  previewBytes: 16 * KiB - 64,
  photoInputBytes: 128 * MiB,
  photoInputPixels: 200_000_000,
  /** A photo is shrunk until its long side is the first, or its short side the second. None is longer than the third. */
  photoEdgePixels: 2048,
  photoShortEdgePixels: 1080,
  photoLongestPixels: 32_000,
  avatarEdgePixels: 256,
  audienceText: 100_000,
  audienceNesting: 16,
  queryText: 2000,
  queryTerms: 64,
  queryNesting: 8,
  tableColumns: 1000,
  inviteText: 100_000,
  inviteLifetimeMs: 30 * DAY,
  introduced: 50,
  /** Offers of friendship, and introductions, that are kept until they are answered. */
  offers: 2000,
  eventTitle: 200,
  eventPlace: 300,

  // Chats
  chatMembers: 50,
  /** Of one chat's members and name, or of one group's administrators. */
  memberChanges: 500,
  memberChangeBytes: 192 * KiB,
  chatKeys: 2000,
  chatEarlyEntries: 10_000,
  /** How long a replaced key is still listened to, for those who had not heard of the next. */
  chatGraceMs: 30 * DAY,

  thread: {
    /** How many boxes are read of a thread that was never opened. */
    glanceBoxes: 4,
    /** Closing a thread with so many full boxes, or hiding more notes of blocked people, takes a ruling. */
    longBoxes: 8,
    hiddenUnasked: 256,
    /** What a ruling keeps: the notes that travel with it, and the parts that follow. */
    firstBytes: 12 * KiB,
    partBytes: 240 * KiB,
    partNotes: 2048,
    packedPartBytes: 128,
    parts: 64,
    /** At most so many of our own comments are sent again after a thread has moved without them. */
    resent: 32,
  },

  /** Another network's archive. Beyond `anyRatioBytes`, it may expand to `ratio` times its size. */
  download: {
    entries: 1_000_000,
    bytes: 200_000 * MiB,
    ratio: 50,
    anyRatioBytes: 200 * MiB,
    postsFileBytes: 400 * MiB,
  },

  // Structures from peers
  nesting: 48,
  addresses: 8,
  addressText: 200,
  slotBytes: 96 * KiB,
  blockSizes: [4 * KiB, 16 * KiB, 64 * KiB, 256 * KiB],
  boxEntrySizes: [512, 2 * KiB],
  /** A box with this many entries continues in the next. */
  boxEntries: 32,
  /** Room for writers who had not yet seen that the box was full. */
  boxEntriesHeld: 96,
  boxesPerPull: 512,
  blobBytes: 100 * MiB,
  bodyBytes: 256 * KiB,
  pagesPerPull: 8192,
  pageBytesPerPull: 128 * MiB,
  keyBytesPerPull: 32 * MiB,
  attributeKeysPerAuthor: 100_000,
  keyBlobsPerPull: 1024,
  keysPerAuthor: 100_000,
  /** What only a newer Kith can read is kept for it, up to this much from one wall, channel or group. */
  parkedBytes: 64 * MiB,

  // The record protocol
  frameBytes: 2 * MiB,
  batchBytes: 1 * MiB,
  batchRecords: 256,
  requestsInFlight: 100,
  requestTimeoutMs: 20 * SECOND,
  /** For each address range: records asked for or sent in a second, and how many may come at once. */
  recordRate: { perSecond: 2000, burst: 60_000 },
  streamsPerConnection: 8,
  requestsPerStream: 32,
  /** Someone with more friends than this asks them to knock, and watches only the conversations of those who have. */
  watchedConversations: 32,
  watchesPerPeer: 20_000,
  watches: 500_000,
  /** A record that is sent counts once more for each this many bytes. */
  bytesPerRecordCharged: 2 * KiB,
  /** The same for the largest blocks, which only files have, and which cost a holder one hash. */
  bytesPerFileBlockCharged: 16 * KiB,
  connections: 1000,
  /** With no more connections than this, a node hangs up on nobody. */
  idleLinks: 64,
  /** How many of the holders that it has hung up on it remembers. */
  restingPeers: 8000,
  /** A sealed request or reply, with its padding. */
  sealedBytes: 1280 * KiB,
  /** What a node passes on for each address range, in requests and in units of `bytesPerRecordCharged`. */
  forwardRate: { perSecond: 1000, burst: 40_000 },
  /** Sealed requests that may still be told of changes. Readers renew theirs whenever they look. */
  sealedWatches: { inAll: 50_000, perForwarder: 4096, lifetimeMs: 6 * HOUR },
  /** A file that is larger, and is not a photo, is fetched without a forwarder. */
  hiddenFileBytes: 4 * MiB,

  // Helper roles
  roleMessageBytes: 2 * MiB - 1 * KiB,
  /** For each address range, in units of about one group operation. */
  roleRate: { perSecond: 20_000, burst: 2_000_000 },
  roleBytes: 4096 * MiB,
  roleBytesPerRange: 2048 * MiB,
  /** For all friends together, on a node that helps nobody else. */
  roleBytesForFriends: 512 * MiB,
  /** Requests that wait in a helper's inbox: how long, how many at once, and how much is answered in a day. */
  helperMail: { lifetimeMs: 30 * DAY, waiting: 4096, waitingBytes: 64 * MiB, bytesADay: 128 * MiB },
  /** A helper that has not been heard from for this long, although it was tried, is replaced. */
  helperLostMs: 3 * DAY,

  // Moving to a new identity
  /** Only the old key can make a claim, so more than a few are a thief's. */
  claimsPerIdentity: 64,
  /** How many earlier identities a post's comments can go back through. */
  earlierIdentities: 8,
  /** The most devices that are listed. */
  devices: 64,

  // Archives
  archives: 64,
  archiveClients: 8000,
  archiveDocuments: 250_000,
  archiveInputBytes: 128 * MiB,
  archiveFileName: 4096,
  archiveTitle: 300,
  /** One document: unpacked, compressed, sealed with its padding, and how many distinct terms it may have. */
  archiveDocumentBytes: 16 * MiB,
  archivePackedBytes: 1 * MiB - 1 * KiB,
  archiveSealedBytes: 1 * MiB,
  archiveTerms: 190_000,
  archiveBatches: 8192,
  archiveBatchDocuments: 2048,
  archiveBatchBytes: 256 * KiB,
  /** One page of results: its documents, their bytes, and the whole with its padding. */
  archivePage: 8192,
  archivePageBytes: 900 * KiB,
  archiveResultBytes: 1536 * KiB,
  archiveKeysPerRequest: 1024,
  archiveFoundBytes: 256 * MiB,
  archiveCacheBytes: 256 * MiB,
  archiveCachedWords: 500_000,

  // Matching
  matchElements: 16_384,
  matchDataBytes: 64 * KiB,
  matchMessageBytes: 8 * MiB,
  matchLetters: 2048,
  matchLettersPerPerson: 32,
  /** How long a request, its answer and a consent last. */
  matchLifetimeMs: 14 * DAY,
  /** For each friend: elements in a request and in a day, and the least that a request counts as. */
  matchRates: {
    friends: { most: 8192, daily: 131_072, least: 1024 },
    contacts: { most: 4096, daily: 16_384, least: 1024 },
    interests: { most: 256, daily: 2048, least: 256 },
    tokens: { most: 64, daily: 4096, least: 16 },
    keys: { most: 1, daily: 64, least: 1 },
  },
  contactFileBytes: 50 * MiB,
  contacts: 50_000,
  contactValues: 100,

  // Directories
  directoryFileBytes: 50 * MiB,
  directoryRows: 1_000_000,
  directoryRowBytes: 64 * KiB,
  /** All rows with their padding. */
  directoryBytes: 256 * MiB,
  /** Rows times the columns and combinations that can be asked for. */
  directoryEntries: 8_000_000,
  directoryCombinations: 64,
  directoryPage: 2048,
  directoryPageBytes: 1536 * KiB,
  directoryWarrants: 4096,

  // Tallies
  pollOptions: 12,
  pollOptionText: 100,
  tallyStages: 5,
  tallyReplicas: 8,
  tallyRoll: 32_768,
  tallySmallestRoll: 16,
  /** From one participant: in all, and in one request. */
  tallySubmissions: 512,
  tallySubmissionsAtOnce: 64,
  tallyBatch: 2048,
  tallyRows: 4096,
  /** A key that can be released fills at most so many group elements, of so many bytes. One byte is its length. */
  tallyKeyPoints: 8,
  tallyPointBytes: 30,
  tallyHours: 24 * 90,
  /** A submission that its proxy has not taken for this long is given up. */
  tallyPatienceMs: 30 * DAY,

  // Holding
  holders: 20,
  mediaHolders: 10,
  /** How many holders promise to keep a block of a file: a third of those that are known, within these. */
  mediaPromises: { least: 2, most: 5 },
  /** Until its owner sets one, the disk budget is a tenth of the free disk, from `leastBudgetBytes` up to this. */
  budgetBytes: 20_480 * MiB,
  leastBudgetBytes: 256 * MiB,
  /** A holder takes nothing that would leave less than this free on its disk. */
  diskLeftBytes: { media: 256 * MiB, words: 16 * MiB },
  /** How many released blocks a holder remembers, so that nobody hands them back. */
  releasedBlocks: 1_000_000,
  relay: { reservations: 256, circuits: 512, bytes: 512 * MiB, durationMs: 6 * HOUR },
  recordLifetimeMs: 365 * DAY,

  // Reaching each other
  rememberedPeers: 200,
  rememberedAddresses: 600,
  addressesPerDial: 16,
  /** With fewer connected, a person's posts may well be out of reach while they are away. */
  enoughPeers: 3,
  punchedLinks: 128,
  /** A circuit that allows less than `belowBytes` carries only text, and only so many are opened to one peer. */
  narrow: {
    belowBytes: 8 * MiB,
    batchBytes: 64 * KiB,
    recordBytes: 100 * KiB,
    circuitRate: { perSecond: 0.1, burst: 40 },
  },
  /** On the public network: the secrets that a device is announced under, and the answers taken for one key. */
  announcedSecrets: 40,
  devicesPerKey: 20,
  /** So many friends announce themselves for a restore to find. */
  restorePoints: 16,

  // Groups, as in sgx-helper/enclave/protocol.h
  groupMembers: 200_000,
  groupPartitions: 4096,
  partitionSize: 1024,
  groupNodeBytes: 128 * KiB,
  groupListBytes: 16 * MiB,
  groupEntryBytes: 250 * KiB,
  groupEpochsAtOnce: 64,
  groupAdmins: 10,
  groupAdminChanges: 128,
  groupBranches: 32,
  /** How many headers two branches may be apart. */
  groupBranchLength: 4096,
  /** How long the slot of a former administrator is still read, for what they did before they heard. */
  groupAdminGraceMs: 7 * DAY,
  /** How long an administrator who has left checks that another has stayed. */
  groupResignationMs: 90 * DAY,
  groupDescription: 2000,
  groupPins: 10,
  sgxHelperFrameBytes: 16 * MiB,
  sgxHelperSilenceMs: 2 * MINUTE,

  // Attestation
  quoteBytes: 16 * KiB,
  quoteCertificateBytes: 4 * KiB,
  quoteCollateralPartBytes: 64 * KiB,
  /** A quote with all of its collateral. */
  quoteEvidenceBytes: 128 * KiB,
  /** Collateral counts for no longer than this, whatever it says itself. Intel gives it 30 days. */
  quoteAgeMs: 35 * DAY,
  /** How far a reader's clock may be behind the date of collateral. */
  quoteClockSlackMs: HOUR,
  /** How long before its collateral expires a quote is renewed. */
  quoteRenewalMs: 10 * DAY,

  // The simulator
  simulatedPeers: 1000,
  lightPeers: 20_000,
  simulatedHours: 30 * 24,
  simulatedFriendships: 20_000,
  scenarioFileBytes: 64 * MiB,

  // Front ends on this device
  /** One call or its answer: room for a post with the most and the largest photos. */
  callBytes: 512 * MiB,
  frontEnds: 256,
  profileWaitMs: 2 * MINUTE,
  /** Markup that is nested deeper is left out of its text, so that it cannot overflow the stack. */
  htmlDepth: 400,
  standardInputBytes: 1 * MiB,
} as const
