/** The heavy steps of an index server, for the pool's threads. */
import { chooseSlots, finishTransfer, signSlots } from './retrieval.ts'

export default { chooseSlots, finishTransfer, signSlots }
