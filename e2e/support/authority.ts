/** A stand-in for Intel: a root of its own, one processor, and quotes and collateral in Intel's formats. */
import { createHash, generateKeyPairSync, randomBytes, sign, type KeyObject } from 'node:crypto'
import { DAY } from '../../core/base/limits.ts'
import { Attestations } from '../../core/spaces/group/attestations.ts'
import { toPem, type Evidence } from '../../core/spaces/group/dcap/evidence.ts'
import { KithError } from '../../core/base/errors.ts'

const SGX = '2a864886f84d010d01'
const [FMSPC, QE_SIGNER] = ['00a067110000', 'aa'.repeat(32)]
export const MEASUREMENT = 'e1'.repeat(32)
export const RELEASE = { version: '9.9.9', measurement: MEASUREMENT, hardenedAgainst: ['INTEL-SA-00615'] }

const hex = (text: string) => Buffer.from(text, 'hex')
const little = (value: number, size: number) => hex(value.toString(16).padStart(2 * size, '0')).reverse()

function der(tag: number, ...parts: Uint8Array[]) {
  const body = Buffer.concat(parts)
  const { length } = body
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255]
  return Buffer.concat([Buffer.from([tag, ...size]), body])
}

const sequence = (...parts: Uint8Array[]) => der(0x30, ...parts)
const oid = (text: string) => der(6, hex(text))
const integer = (value: number) => der(2, Buffer.of(value))
const time = (at: number) =>
  der(0x17, Buffer.from(new Date(at).toISOString().replace(/^..|[-:T]|\.\d+/g, '')))
const nameOf = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(12, Buffer.from(name)))))
const ECDSA = sequence(oid('2a8648ce3d040302'))
const signed = (body: Buffer, key: KeyObject) =>
  sequence(body, ECDSA, der(3, Buffer.of(0), sign('sha256', body, key)))
const rawSignature = (body: Uint8Array, key: KeyObject) =>
  sign('sha256', body, { key, dsaEncoding: 'ieee-p1363' })
const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' })

const PROCESSOR = sequence(
  oid(SGX),
  der(
    4,
    sequence(
      sequence(oid(`${SGX}01`), der(4, randomBytes(16))),
      sequence(
        oid(`${SGX}02`),
        sequence(
          sequence(oid(`${SGX}0211`), integer(13)),
          sequence(oid(`${SGX}0212`), der(4, Buffer.alloc(16, 5))),
        ),
      ),
      sequence(oid(`${SGX}04`), der(4, hex(FMSPC))),
    ),
  ),
)

export interface Holder {
  name: string
  serial: number
  key: KeyObject
  certificate: Buffer
}

let serials = 0

/** With no `issuer` it signs its own certificate. */
export function certify(name: string, issuer: Holder | undefined, isAuthority = false): Holder {
  const [{ publicKey, privateKey: key }, serial] = [newKeys(), ++serials]
  const constraints = sequence(oid('551d13'), der(4, isAuthority ? sequence(der(1, hex('ff'))) : sequence()))
  const body = sequence(
    ...[der(0xa0, integer(2)), integer(serial), ECDSA, nameOf(issuer?.name ?? name)],
    ...[sequence(time(Date.now() - 999 * DAY), time(Date.now() + 999 * DAY)), nameOf(name)],
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(constraints, PROCESSOR)),
  )
  return { name, serial, key, certificate: signed(body, issuer?.key ?? key) }
}

/** Node takes the result for `other`, whose PEM text follows the DER. Readers of DER take it for `holder`. */
export function disguised(holder: Holder, other: Holder): Holder {
  const trailer = sequence(der(4, Buffer.from(`\n${toPem(other.certificate)}`)))
  return { ...holder, certificate: Buffer.concat([holder.certificate, trailer]) }
}

export function revocationList(issuer: Holder, issued: number, revoked: Holder[] = []) {
  const entries = revoked.map(({ serial }) => sequence(integer(serial), time(issued)))
  const head = [integer(1), ECDSA, nameOf(issuer.name), time(issued), time(issued + 30 * DAY)]
  return signed(sequence(...head, ...(entries.length > 0 ? [sequence(...entries)] : [])), issuer.key)
}

function reportOf({ flags = 5, measurement = '', signer = '', data }) {
  const report = Buffer.alloc(384)
  report[48] = flags
  report.set(hex(measurement), 64)
  report.set(hex(signer), 128)
  report.set(data, 320)
  return report
}

export interface QuoteOptions {
  measurement?: string
  debug?: boolean
  is32Bit?: boolean
  issued?: number
  /** Of the processors' revocation list, if that differs. */
  listIssued?: number
  status?: string
  advisories?: string[]
  evaluation?: number
  /** The processor's patch level is 5. */
  lowestLevel?: number
  revoked?: Holder[]
  /** The processor's certificate, and then its issuers. */
  chain?: Holder[]
  signer?: Holder
}

export class Authority {
  readonly root = certify('Test root', undefined, true)
  readonly issuer = certify('Test processor authority', this.root, true)
  readonly processor = certify('Test processor', this.issuer)
  readonly signer = certify('Test patch levels', this.root)

  evidence(data: Uint8Array, options: QuoteOptions = {}): Evidence {
    const { issued = Date.now() - DAY, status = 'UpToDate', advisories = [], revoked = [] } = options
    const { signer = this.signer, evaluation = 17, lowestLevel = 5 } = options
    const statement = (fields: object) => {
      const [issueDate, nextUpdate] = [issued, issued + 30 * DAY].map((at) => new Date(at).toISOString())
      const text = JSON.stringify({ issueDate, nextUpdate, tcbEvaluationDataNumber: evaluation, ...fields })
      return { text, signature: rawSignature(Buffer.from(text), signer.key), signer: signer.certificate }
    }
    const tcb = { sgxtcbcomponents: Array(16).fill({ svn: lowestLevel }), pcesvn: 13 }
    return {
      quote: this.#quote(data, options),
      rootCrl: revocationList(
        this.root,
        issued,
        revoked.filter((each) => each !== this.processor),
      ),
      pckCrl: revocationList(
        options.chain?.[1] ?? this.issuer,
        options.listIssued ?? issued,
        revoked.filter((each) => each === this.processor),
      ),
      tcbInfo: statement({
        ...{ id: 'SGX', version: 3, fmspc: FMSPC },
        tcbLevels: [{ tcb, tcbStatus: status, advisoryIDs: advisories }],
      }),
      qeIdentity: statement({
        ...{ id: 'QE', version: 2, mrsigner: QE_SIGNER, isvprodid: 0 },
        ...{ miscselect: '00000000', miscselectMask: 'ffffffff' },
        ...{ attributes: '05'.padEnd(32, '0'), attributesMask: 'ff'.repeat(16) },
        tcbLevels: [{ tcb: { isvsvn: 0 }, tcbStatus: 'UpToDate' }],
      }),
    }
  }

  #quote(data: Uint8Array, options: QuoteOptions) {
    const { measurement = MEASUREMENT, debug, chain = [this.processor, this.issuer, this.root] } = options
    const { publicKey, privateKey } = newKeys()
    const point = publicKey.export({ type: 'spki', format: 'der' }).subarray(-64)
    const extra = randomBytes(32)
    const vouching = reportOf({
      signer: QE_SIGNER,
      data: createHash('sha256').update(point).update(extra).digest(),
    })
    const report = reportOf({ flags: 1 | (debug ? 2 : 0) | (options.is32Bit ? 0 : 4), measurement, data })
    const body = Buffer.concat([little(3, 2), little(2, 2), Buffer.alloc(44), report])
    const pem = Buffer.from(chain.map(({ certificate }) => toPem(certificate)).join(''))
    const proof = Buffer.concat([
      ...[rawSignature(body, privateKey), point, vouching, rawSignature(vouching, chain[0].key)],
      ...[little(extra.length, 2), extra, little(5, 2), little(pem.length, 4), pem],
    ])
    return Buffer.concat([body, little(proof.length, 4), proof])
  }

  /** Puts a part that trusts this authority into an account that runs in this process. */
  trustedBy(account, releases = [RELEASE]) {
    account.groupAttestations = new Attestations(account, { root: this.root.certificate, releases })
  }

  /**
   * The account's helper claims hardware, and this authority signs the report data that its real enclave code gives.
   * Later quotes follow what is set on the result.
   */
  equip({ groupEnclave: { helper, quoter }, clock }) {
    const machine: { options: QuoteOptions; isBroken?: boolean; replay?: Evidence; last?: Evidence } = {
      options: {},
    }
    helper.protection = async () => 'hardware'
    quoter.quote = async (state) => {
      if (machine.isBroken) throw new KithError('no-quote', 'No collateral.')
      const { data } = await quoter.report(state)
      return (machine.last =
        machine.replay ?? this.evidence(data, { issued: clock.now(), ...machine.options }))
    }
    return machine
  }
}

export function collateralFile({ rootCrl, pckCrl, tcbInfo, qeIdentity }: Evidence) {
  const fields = (name: string, { text, signature, signer }: Evidence['tcbInfo']) => ({
    [name]: text,
    [`${name}_signature`]: Buffer.from(signature).toString('hex'),
    [`${name}_issuer_chain`]: toPem(signer),
  })
  return JSON.stringify({
    root_ca_crl: Buffer.from(rootCrl).toString('hex'),
    pck_crl: Buffer.from(pckCrl).toString('hex'),
    ...fields('tcb_info', tcbInfo),
    ...fields('qe_identity', qeIdentity),
  })
}
