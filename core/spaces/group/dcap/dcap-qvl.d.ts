/** The parts of the library that verify. Its index would also load the code that fetches collateral. */
declare module '@phala/dcap-qvl/src/verify.js' {
  export { QuoteVerifier } from '@phala/dcap-qvl'
}

declare module '@phala/dcap-qvl/src/quote.js' {
  export { Quote } from '@phala/dcap-qvl'
}

declare module '@phala/dcap-qvl/src/constants.js' {
  export const TRUSTED_ROOT_CA_DER: Buffer
}
