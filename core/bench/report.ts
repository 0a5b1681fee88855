/** One measured cost beside its baseline from the same run. Lower is better. */
export interface Row {
  metric: string
  unit: string
  kith: number
  baseline: number
  baselineName: string
}

export interface Detail {
  label: string
  value: number
  unit: string
}

export interface Report {
  name: string
  rows: Row[]
  /** Further figures from the run, printed under the table. */
  details: Detail[]
}

export interface BenchOptions {
  /** End within 45 seconds, at a smaller size. */
  quick: boolean
  progress: (message: string) => void
}

export function detail(label: string, value: number, unit = ''): Detail {
  return { label, value, unit }
}

export function row(metric: string, unit: string, kith: number, baseline: number, baselineName: string): Row {
  return { metric, unit, kith, baseline, baselineName }
}
