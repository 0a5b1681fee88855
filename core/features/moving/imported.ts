import type { Rule } from '../../audience/rule.ts'
import { equal, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, toKithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Attachment } from '../../spaces/attachment.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { POST, POST_KIND, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Entry } from './archive.ts'
import type { Services } from './module.ts'
import type { Item, Skipped } from './source.ts'

const ONLY_ME: Rule = { atom: 'me' }

export type Find = (path: string) => Entry | undefined
type File = Item['files'][number]

/** What one item needs. `narrow` deletes a post that was for too many, and makes it again. */
export type Plan = { item: Item; missing: File[] } & (
  | { action: 'none' }
  | { action: 'create' | 'narrow' }
  | { action: 'mend'; row: PostRow; post: Post; files: File[] }
)

/** What an import collects as it goes. */
export interface Tally {
  find: Find
  skipped: Skipped[]
  attached: Attachment[]
}

/** A content warning that is too long for its field is kept whole at the top of the post's text. */
function wordsOf({ text, warning = '' }: Item): Pick<Post, 'text' | 'warning'> {
  return {
    text: warning.length > LIMITS.warningText ? `${warning}\n\n${text}` : text,
    warning: warning.slice(0, LIMITS.warningText) || undefined,
  }
}

function problemWith(item: Item): string | undefined {
  if (wordsOf(item).text.length > LIMITS.postText)
    return `It is longer than ${LIMITS.postText.toLocaleString('en')} characters.`
  return item.time < 0 ? 'Its date is before 1970.' : undefined
}

/** 0.1.0 sent a video as it was, with its place. */
const isUncleaned = (each: Attachment): boolean =>
  'name' in each && each.type.startsWith('video/') && !each.clip

/** The post that each imported item becomes, and how a later import completes or corrects it. */
export class ImportedPosts extends Part<Services> {
  plan(item: Item, find: Find): Plan {
    const { audiences, posts, clock } = this.services
    const [found, missing] = [
      item.files.filter(({ path }) => find(path)),
      item.files.filter(({ path }) => !find(path)),
    ]
    // The key of a post in our own export is its id.
    if (audiences.subjects.get(item.key)) return { item, action: 'none', missing: [] }
    const id = this.idOf(item.key)
    const subject = audiences.subjects.get(id)
    if (!subject) return { item, action: 'create', missing }
    if (!posts.exists(id)) return { item, action: 'none', missing: [] }
    if (
      item.limited &&
      (audiences.isPublic(subject) || JSON.stringify(audiences.ruleOf(subject)) !== JSON.stringify(ONLY_ME))
    )
      return { item, action: 'narrow', missing }

    const row = posts.find(id)
    const before = POST.decode(row.content)
    const isUntouched = (row.revision === 0 || before.mended) && !problemWith(item)
    const post: Post = isUntouched
      ? { ...before, ...wordsOf(item), time: item.time > clock.now() ? before.time : item.time, mended: true }
      : before
    // 0.1.0 noted nothing of which files it had brought. It took the first ten that it found.
    const has = before.attachments.length
    const isRedone =
      !before.brought &&
      (found.length > has || (found.length === has && before.attachments.some(isUncleaned)))
    if (!before.brought && found.length < has) missing.length = 0
    const brought = before.brought ?? (isRedone ? [] : found.map((file) => this.#mark(file)))
    const isNew = (file: File): boolean => !brought.some((mark) => equal(mark, this.#mark(file)))
    const [files, waiting] = [found.filter(isNew), missing.filter(isNew)]
    const isSame = post.text === before.text && post.warning === before.warning && post.time === before.time
    if (isSame && files.length === 0 && (before.brought || waiting.length === 0))
      return { item, action: 'none', missing: waiting }
    const marks = before.brought || found.length >= has ? brought : undefined
    return {
      item,
      action: 'mend',
      row,
      post: { ...post, brought: marks, attachments: isRedone ? [] : before.attachments },
      files,
      missing: waiting,
    }
  }

  /** Resolves to whether a post was made or changed. */
  async carryOut(plan: Plan, rule: Rule, tally: Tally): Promise<boolean> {
    const { author, uploads } = this.services
    const { item } = plan
    const skip = (reason: string): false => (
      tally.skipped.push({ item: `The post of ${iso(item.time)}`, reason }),
      false
    )
    if (plan.action === 'none') return false
    const problem = plan.action === 'mend' ? undefined : problemWith(item)
    if (problem) return skip(problem)
    const files =
      plan.action === 'mend' ? plan.files : item.files.filter((file) => !plan.missing.includes(file))
    const base = plan.action === 'mend' ? plan.post : this.#start(plan)
    const taken: string[] = []
    try {
      const post = await this.#withFiles(base, files, tally, taken)
      if (plan.action === 'mend') {
        const before = POST.decode(plan.row.content)
        // Files that were to be brought afresh, and could not be, stay as they were.
        const whole =
          post.attachments.length < before.attachments.length
            ? { ...post, attachments: before.attachments, brought: before.brought }
            : post
        const content = POST.revise(plan.row.content, whole)
        if (equal(content, POST.revise(plan.row.content, { ...before, mended: whole.mended }))) return false
        await author.revise(plan.row.id, content)
        tally.attached.push(...whole.attachments)
        return true
      }
      if (post.text.trim() === '' && post.attachments.length === 0)
        return plan.missing.length === 0 && skip('It has nothing to show.')
      const isNarrowed = plan.action === 'narrow'
      if (isNarrowed) await author.revise(this.idOf(item.key), undefined)
      await author.create(POST_KIND, item.limited ? ONLY_ME : rule, POST.encode(post), {
        seed: this.#seed(item.key, isNarrowed),
        inTurn: false,
      })
      tally.attached.push(...post.attachments)
      return true
    } catch (error) {
      if (error instanceof KithError && error.code === 'too-large') return skip(error.message)
      throw error
    } finally {
      for (const upload of taken) uploads.discard(upload)
    }
  }

  /** The id of the post that an item became, or would. */
  idOf(key: string): string {
    const { identity, audiences } = this.services
    const narrowed = subjectId(identity.id, this.#seed(key, true))
    return audiences.subjects.get(narrowed) ? narrowed : subjectId(identity.id, this.#seed(key, false))
  }

  /** A post that is narrowed keeps any words that its author has changed. */
  #start({ item, action }: Plan): Post {
    const { posts, clock } = this.services
    const row = action === 'narrow' ? posts.find(this.idOf(item.key)) : undefined
    const before = row && row.revision > 0 ? POST.decode(row.content) : undefined
    return {
      ...(before && !before.mended ? { text: before.text, warning: before.warning } : wordsOf(item)),
      time: Math.min(item.time, clock.now()),
      album: item.album && { of: item.album.of && this.idOf(item.album.of) },
      ...{ attachments: [], mentions: [], imported: true, brought: item.files.length > 0 ? [] : undefined },
    }
  }

  async #withFiles(post: Post, files: File[], { find, skipped }: Tally, taken: string[]): Promise<Post> {
    const { uploads } = this.services
    const [attachments, brought] = [[...post.attachments], post.brought && [...post.brought]]
    for (const file of files) {
      const { path, alt, name = path } = file
      try {
        if (attachments.length === LIMITS.postAttachments)
          throw new KithError('too-large', `Its post already has ${LIMITS.postAttachments} attachments.`)
        const entry = find(path) as Entry
        const {
          upload,
          notes,
          name: plain,
          clip,
        } = await uploads.take(name, entry.size, entry.read(), 'standard')
        taken.push(upload)
        attachments.push({
          ...uploads.get(upload).attachment,
          alt: alt.slice(0, LIMITS.altText).toWellFormed(),
        })
        brought?.push(this.#mark(file))
        if (alt.length > LIMITS.altText)
          skipped.push({
            item: path,
            reason: `Its description is cut to ${LIMITS.altText.toLocaleString('en')} characters.`,
          })
        if (plain === null || clip) skipped.push(...notes.map((reason) => ({ item: path, reason })))
      } catch (thrown) {
        const { code, message } = toKithError(thrown)
        if (['disk-full', 'profile-damaged', 'stopped'].includes(code)) throw thrown
        skipped.push({ item: path, reason: code === 'internal' ? 'The file cannot be unpacked.' : message })
      }
    }
    return { ...post, attachments, brought }
  }

  /** The same on every device, so a post is imported once, and stays gone if it is deleted. */
  #seed(key: string, isNarrowed: boolean): Uint8Array {
    return derive(
      this.services.identity.vaultKey,
      'import-seed',
      utf8(key),
      ...(isNarrowed ? [utf8('narrowed')] : []),
    )
  }

  /** By the last two parts of its path, because networks rename the folders above. It is keyed, as readers get it. */
  #mark({ path }: File): Uint8Array {
    return derive(
      this.services.identity.vaultKey,
      'import-file',
      utf8(path.split('/').slice(-2).join('/')),
    ).subarray(0, 8)
  }
}
