/** The keys that a liked post gives to a group's trends. */
import { utf8 } from '../../base/bytes.ts'
import { HASHTAG } from '../../base/folding.ts'
import { LIMITS } from '../../base/limits.ts'

export const TOPIC_WIDTH = 5
const TOPICS_PER_POST = 10
const TOPIC = new RegExp(String.raw`https?:\/\/[^\s<>\(\)\[\]"]+|${HASHTAG}`, 'giv')

function tidy(found: string): string | undefined {
  if (/^[#＃]/.test(found)) return found.normalize('NFKC').toLowerCase()
  const url = URL.parse(found.replace(/[.,;:!?'*_]+$/, ''))
  if (!url) return undefined
  url.hash = url.username = url.password = ''
  return url.href
}

/** Hashtags and links, each spelled one way. One too long for a key is left out, as a part of a link would mislead. */
export function topicsIn(text: string): string[] {
  const topics = (text.match(TOPIC) ?? []).flatMap((found) => tidy(found) ?? [])
  return [...new Set(topics)]
    .filter((topic) => utf8(topic).length < TOPIC_WIDTH * LIMITS.tallyPointBytes)
    .slice(0, TOPICS_PER_POST)
}
