import { z } from 'zod'
import { KithError } from './errors.ts'

/** One call of the API: a schema for its input, and what it does with the services that it names. */
export interface Route<Services, Schema extends z.ZodType, Output> {
  input: Schema
  run(services: Services, input: z.output<Schema>): Output | Promise<Output>
}

export function route<Services, Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  run: (services: Services, input: z.output<z.ZodObject<Shape>>) => Output | Promise<Output>,
): Route<Services, z.ZodObject<Shape>, Output> {
  return { input: z.object(shape), run }
}

export function invoke<Services>(
  route: Route<Services, z.ZodType, unknown>,
  services: Services,
  input: unknown,
): unknown {
  const parsed = route.input.safeParse(input ?? {})
  if (parsed.success) return route.run(services, parsed.data)
  const [issue] = parsed.error.issues
  throw new KithError('usage', `The value of "${issue?.path.join('.')}" is not valid: ${issue?.message}.`)
}

/** What every call that publishes returns: how many peers have stored the change so far. */
export interface Published {
  replicas: number
}

/** A person's id, `me`, or a name that matches one friend. */
export const who = z.string()
/** Ask the network first, and answer when that is over. */
export const pull = z.boolean().default(false)
export const limit = z.int().positive().default(50)
