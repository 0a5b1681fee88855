interface Table<K, V> {
  get: (key: K) => V | undefined
  set: (key: K, value: NoInfer<V>) => unknown
}

export function getOrCreate<K, V>(map: Table<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key)
  if (value === undefined) map.set(key, (value = create()))
  return value
}

/** Splits `items` into runs of at most `most` items that weigh at most `weight`. No run is empty. */
export function batches<T>(
  items: Iterable<T>,
  most: number,
  weight = Infinity,
  weigh: (item: T) => number = () => 0,
): T[][] {
  const runs: T[][] = []
  let load = 0
  for (const item of items) {
    const run = runs.at(-1)
    load += weigh(item)
    if (run && run.length < most && load <= weight) {
      run.push(item)
    } else {
      runs.push([item])
      load = weigh(item)
    }
  }
  return runs
}
