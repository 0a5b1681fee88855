import { entropyToMnemonic, mnemonicToEntropy } from '@scure/bip39'
import { wordlist } from '@scure/bip39/wordlists/english.js'
import { uint32 } from '../base/bytes.ts'
import { getOrCreate } from '../base/collections.ts'
import { derive, randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { agreerFrom, signerFrom, type Agreer, type Signer } from '../base/keys.ts'
import { quoted } from '../base/text.ts'
import { idOf, keyOf, type PersonId } from './id.ts'

const WORDS = 12
const ENTROPY_BYTES = 16

/** Every long-term secret of a person, all derived from the 128 bits that their phrase spells. */
export interface Identity {
  id: PersonId
  phrase: string
  signer: Signer
  /** The seed of `signer`, from which blinded keys such as a voter's pseudonym are derived. */
  signingSeed: Uint8Array
  agreer: Agreer
  predicateMaster: Uint8Array
  vaultKey: Uint8Array
  vaultWriter: Signer
  /** For the list of records that friends keep alive. Each unfriending begins a new generation. */
  keeping(generation: number): { writer: Signer; secret: Uint8Array }
  /** A secret that one friend is given, and by which a restore finds that friend. */
  restorePoint(number: number): Uint8Array
  /** Signs the key file of one friend. Nobody else can link it to either of the two. */
  keyFileWriter(friend: PersonId): Signer
}

export function newPhrase(): string {
  return entropyToMnemonic(randomBytes(ENTROPY_BYTES), wordlist)
}

/** People write a phrase down with numbers, commas, capitals and line breaks, so only its letters count. */
function entropyOf(text: string): Uint8Array {
  const words =
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  if (words.length !== WORDS) {
    throw new KithError(
      'bad-phrase',
      `A recovery phrase has ${WORDS} words, and this has ${words.length}. Check it.`,
    )
  }
  const unknown = words.findIndex((word) => !wordlist.includes(word))
  if (unknown >= 0) {
    const message = `Word ${unknown + 1}, ${quoted(words[unknown] ?? '')}, is not a recovery word. Check its spelling.`
    throw new KithError('bad-phrase', message)
  }
  try {
    return mnemonicToEntropy(words.join(' '), wordlist)
  } catch {
    throw new KithError('bad-phrase', 'One of the words is wrong or out of order. Check the phrase.')
  }
}

export function identityFrom(phrase: string): Identity {
  const entropy = entropyOf(phrase)
  const signingSeed = derive(entropy, 'signing-key')
  const signer = signerFrom(signingSeed)
  const keeping = new Map<number, ReturnType<Identity['keeping']>>()
  return {
    id: idOf(signer.publicKey),
    phrase: entropyToMnemonic(entropy, wordlist),
    signer,
    signingSeed,
    agreer: agreerFrom(derive(entropy, 'agreement-key')),
    predicateMaster: derive(entropy, 'predicate-master'),
    vaultKey: derive(entropy, 'vault-key'),
    vaultWriter: signerFrom(derive(entropy, 'vault-writer')),
    keeping: (generation) =>
      getOrCreate(keeping, generation, () => ({
        writer: signerFrom(derive(entropy, 'keep-writer', uint32(generation))),
        secret: derive(entropy, 'keep-key', uint32(generation)),
      })),
    restorePoint: (number) => derive(entropy, 'meeting-restore', uint32(number)),
    keyFileWriter: (friend) => signerFrom(derive(entropy, 'key-file-writer', keyOf(friend))),
  }
}
