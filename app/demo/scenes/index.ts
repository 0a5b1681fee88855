import type { Scene } from '../stage.ts'
import { recipes } from './archive.ts'
import { chats } from './chats.ts'
import { family } from './family.ts'
import { allotments } from './group.ts'
import { matching } from './matching.ts'
import { posts } from './posts.ts'
import { strangers } from './strangers.ts'
import { polls } from './tallies.ts'
import { visitor } from './visitor.ts'

/** What happened before the visitor looked in. A feature shows itself with one file here, and one name in this list. */
export const SCENES: Scene[] = [
  posts,
  visitor,
  chats,
  family,
  strangers,
  recipes,
  allotments,
  polls,
  matching,
]
