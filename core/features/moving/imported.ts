import { isAtom, type Rule } from '../../audience/rule.ts'
import { equal, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, toKithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { viewAttachment, type Attachment } from '../../spaces/attachment.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { POST, POST_KIND, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Entry } from './archive.ts'
import type { Services } from './module.ts'
import type { Item, Skipped } from './source.ts'

const ONLY_ME: Rule = { atom: 'me' }
const STOPS_THE_IMPORT = ['disk-full', 'profile-damaged', 'stopped']
/** A text that was edited at its source has the time of that as its version, which is above both of these. */
const [CUT, WHOLE] = [1, 2]

/** What 0.1.0 imported is below every version, and an edit by the author is above all. */
const versionAt = ({ content, revision }: PostRow): number =>
  POST.decode(content).sourceVersion ?? (revision === 0 ? 0 : Number.MAX_SAFE_INTEGER)
const versionOf = ({ isCut, edited }: Item): number => (isCut ? CUT : (edited ?? WHOLE))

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
    const { audiences, posts } = this.services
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
    if (item.limited && (audiences.isPublic(subject) || !isAtom(audiences.ruleOf(subject), 'me')))
      return { item, action: 'narrow', missing }

    const row = posts.find(id)
    const before = POST.decode(row.content)
    const post = this.#corrected(row, item)
    // 0.1.0 noted nothing of which files it had brought, so its post is whole only if it has as many as there are.
    const isWhole =
      !before.brought &&
      before.attachments.length >= item.files.length &&
      !before.attachments.some(isUncleaned)
    const isNew = (file: File): boolean => !isWhole && !this.#hasBrought(before, file)
    const [files, waiting] = [found.filter(isNew), missing.filter(isNew)]
    const isSame = post.text === before.text && post.warning === before.warning && post.time === before.time
    return isSame && files.length === 0
      ? { item, action: 'none', missing: waiting }
      : { item, action: 'mend', row, post, files, missing: waiting }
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
    const problem = plan.action === 'create' && problemWith(item)
    if (problem) return skip(problem)
    const taken: string[] = []
    try {
      if (plan.action === 'mend') {
        const post = await this.#withFiles(plan.post, plan.files, tally, taken)
        const content = POST.revise(plan.row.content, post)
        if (equal(content, plan.row.content)) return false
        await author.revise(plan.row.id, content)
        tally.attached.push(...post.attachments)
        return true
      }
      const wide = plan.action === 'narrow' ? this.idOf(item.key) : undefined
      const base = wide ? await this.#copyOf(wide, item, taken) : this.#start(item)
      const isDue = (file: File): boolean => !plan.missing.includes(file) && !this.#hasBrought(base, file)
      const post = await this.#withFiles(base, item.files.filter(isDue), tally, taken)
      if (!wide && post.text.trim() === '' && post.attachments.length === 0)
        return plan.missing.length === 0 && skip('It has nothing to show.')
      const seed = this.#seed(item.key, wide !== undefined)
      await author.create(POST_KIND, item.limited ? ONLY_ME : rule, POST.encode(post), {
        seed,
        inTurn: false,
      })
      if (wide) await author.revise(wide, undefined)
      tally.attached.push(...post.attachments)
      return true
    } catch (error) {
      if (!(error instanceof KithError) || STOPS_THE_IMPORT.includes(error.code)) throw error
      return skip(
        plan.action === 'narrow'
          ? `It was not public, but keeps its wider audience here. Delete it, or import again. ${error.message}`
          : error.message,
      )
    } finally {
      for (const upload of taken) uploads.discard(upload)
    }
  }

  /** The wider post that a narrowed one has replaced. It is still there if Kith was cut off in between. */
  replacedBy(key: string): string[] {
    const wide = subjectId(this.services.identity.id, this.#seed(key, false))
    return this.idOf(key) === wide ? [] : [wide]
  }

  /** The id of the post that an item became, or would. */
  idOf(key: string): string {
    const { identity, audiences } = this.services
    const narrowed = subjectId(identity.id, this.#seed(key, true))
    return audiences.subjects.get(narrowed) ? narrowed : subjectId(identity.id, this.#seed(key, false))
  }

  #start(item: Item): Post {
    return {
      ...wordsOf(item),
      time: Math.min(item.time, this.services.clock.now()),
      album: item.album && { of: item.album.of && this.idOf(item.album.of) },
      ...{ attachments: [], mentions: [], imported: true, sourceVersion: versionOf(item) },
    }
  }

  /** With files of its own, because deleting the original releases those. */
  async #copyOf(id: string, item: Item, taken: string[]): Promise<Post> {
    const { posts, uploads } = this.services
    const row = posts.find(id)
    const [post, attachments] = [POST.decode(row.content), [] as Attachment[]]
    for (const each of post.attachments) {
      const { upload } = await uploads.copy(viewAttachment(each))
      taken.push(upload)
      attachments.push({ ...uploads.get(upload).attachment, alt: each.alt })
    }
    return {
      ...this.#corrected(row, item),
      attachments,
      sourceVersion: Math.max(versionAt(row), versionOf(item)),
    }
  }

  /** Words that the author has changed stay, and so do those of a fuller or later download. */
  #corrected(row: PostRow, item: Item): Post {
    const before = POST.decode(row.content)
    if (versionAt(row) > versionOf(item) || problemWith(item)) return before
    const { text, warning = before.warning } = wordsOf(item)
    const time = item.time > this.services.clock.now() ? before.time : item.time
    return { ...before, text, warning, time, sourceVersion: versionOf(item) }
  }

  async #withFiles(post: Post, files: File[], { find, skipped }: Tally, taken: string[]): Promise<Post> {
    const { uploads } = this.services
    const [attachments, brought] = [[...post.attachments], [...(post.brought ?? [])]]
    for (const file of files) {
      const { path, alt, name = path } = file
      try {
        const entry = find(path) as Entry
        const { upload, notes, bytes } = await uploads.take(name, entry.size, entry.read(), 'standard')
        taken.push(upload)
        const made = { ...uploads.get(upload).attachment, alt: alt.slice(0, LIMITS.altText).toWellFormed() }
        // A file that 0.1.0 brought has no mark, and is known by its size: as it was cleaned, or a video's as it came.
        const isIt = (each: Attachment): boolean =>
          post.attachments.includes(each) && each.blob.size === (isUncleaned(each) ? entry.size : bytes)
        const at = attachments.length > brought.length ? attachments.findIndex(isIt) : -1
        if (at < 0 && attachments.length === LIMITS.postAttachments)
          throw new KithError('too-large', `Its post already has ${LIMITS.postAttachments} attachments.`)
        attachments[at < 0 ? attachments.length : at] = made
        brought.push(this.#mark(file))
        const cut =
          alt.length > LIMITS.altText
            ? [`Its description is cut to ${LIMITS.altText.toLocaleString('en')} characters.`]
            : []
        skipped.push(...[...cut, ...notes].map((reason) => ({ item: path, reason })))
      } catch (thrown) {
        const { code, message } = toKithError(thrown)
        if (STOPS_THE_IMPORT.includes(code)) throw thrown
        skipped.push({ item: path, reason: code === 'internal' ? 'The file cannot be unpacked.' : message })
      }
    }
    return { ...post, attachments, brought: brought.length > 0 ? brought : undefined }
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

  #hasBrought({ brought = [] }: Post, file: File): boolean {
    const mark = this.#mark(file)
    return brought.some((each) => equal(each, mark))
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
