import { useEffect, useState, type ReactNode } from 'react'
import type { KithEvent } from '../../../core/base/events.ts'
import { bridge, quietly } from '../lib/node.ts'

type Report = Extract<KithEvent, { type: 'indexing' | 'importing' | 'directory' | 'fetching' }>

interface Props<Type extends Report['type']> {
  of: Type
  /** The id that a report must have. */
  only?: string
  label: (report: Extract<Report, { type: Type }>) => string
}

const shareOf = (report: Report): number =>
  'percent' in report ? report.percent / 100 : report.done / Math.max(1, report.total)

/** Shows nothing until the node reports on this kind of work. */
export function Progress<Type extends Report['type']>({ of, only, label }: Props<Type>): ReactNode {
  const [report, setReport] = useState<Extract<Report, { type: Type }>>()
  useEffect(() => {
    const listening = bridge.then(({ kith }) =>
      kith.subscribe(
        (event) =>
          event.type === of &&
          (!only || ('id' in event && event.id === only)) &&
          setReport(event as Extract<Report, { type: Type }>),
      ),
    )
    return () => quietly(listening.then((stop) => stop()))
  }, [of, only])
  return (
    report && (
      <label className="progress hint">
        <progress value={shareOf(report)} />
        {label(report)}
      </label>
    )
  )
}
