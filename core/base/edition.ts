/**
 * What this Kith tells others that it understands. 0.1.0 names no edition, and counts as 0. Edition 1 has chats, edits of
 * messages and comments, events, open polls, offers of friendship and several administrators.
 */
export const EDITION = 1
