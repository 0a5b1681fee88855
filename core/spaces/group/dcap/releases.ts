export interface Release {
  /** The version of Kith that it came with. */
  version: string
  /** MRENCLAVE in hex, which is `enclave_hash` in the build's enclave.txt. */
  measurement: string
  /** Intel's advisories that ask for a defence in software, and that this build has one for. */
  hardenedAgainst: string[]
}

/** The enclaves that members accept. None has been released yet, so no group can be verified. */
export const RELEASES: readonly Release[] = []
