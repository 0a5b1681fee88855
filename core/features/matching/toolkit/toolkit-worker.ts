/** The heavy steps of the protocols, for the pool's threads. */
import { dt10Steps } from './dt10-1.ts'
import { blindRsaSteps } from './dt10-2.ts'
import { apsiSteps } from './dt10-apsi.ts'
import { jl10Steps } from './jl10.ts'

export default {
  ...jl10Steps,
  ...dt10Steps,
  ...blindRsaSteps,
  ...apsiSteps,
}
