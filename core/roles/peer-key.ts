import { KithError } from '../base/errors.ts'
import { signingKeyOf } from '../network/forwarding/sealing.ts'

/** The key in a peer id that someone else wrote. One that does not parse is bad input, and no fault of this node. */
export function claimedKeyOf(peer: string): Uint8Array {
  try {
    return signingKeyOf(peer)
  } catch (cause) {
    throw new KithError('malformed', 'That is not a peer id.', { cause })
  }
}
