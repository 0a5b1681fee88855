import type { PostView } from '../posts/views.ts'
import type { CommentView } from '../threads/views.ts'

/** `matches` are those of the post's comments that the search found. */
export type FoundView = PostView & { matches: CommentView[] }

/** What an id belongs to. `post` is the post itself, or the one that a comment is under. */
export type ThingView =
  { kind: 'post' | 'comment'; id: string; post: string } | { kind: 'message'; id: string }
