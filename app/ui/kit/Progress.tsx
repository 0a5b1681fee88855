import { useEffect, useState, type ReactNode } from 'react'
import type { KithEvent } from '../../../core/base/events.ts'
import { bridge, quietly } from '../lib/node.ts'

type Report = Extract<KithEvent, { type: 'indexing' | 'importing' | 'directory' | 'fetching' }>

interface Props<Type extends Report['type']> {
  of: Type
  /** The files that are being fetched in turn. Reports on others are passed over. */
  ids?: string[]
  label: (report: Extract<Report, { type: Type }>) => string
}

const shareOf = (report: Report): number =>
  'percent' in report ? report.percent / 100 : report.done / Math.max(1, report.total)

/** Shows nothing until the node reports on this kind of work. */
export function Progress<Type extends Report['type']>({ of, ids, label }: Props<Type>): ReactNode {
  const [report, setReport] = useState<Extract<Report, { type: Type }>>()
  const key = ids?.join()
  useEffect(() => {
    const amongAll = (event: KithEvent): KithEvent | undefined => {
      if (event.type !== 'fetching' || key === undefined) return event
      const [all, at] = [key.split(','), key.split(',').indexOf(event.id)]
      return at < 0 ? undefined : { ...event, done: at + event.done / event.total, total: all.length }
    }
    const listening = bridge.then(({ kith }) =>
      kith.subscribe((event) => {
        const found = event.type === of && amongAll(event)
        if (found) setReport(found as Extract<Report, { type: Type }>)
      }),
    )
    return () => quietly(listening.then((stop) => stop()))
  }, [of, key])
  return (
    report && (
      <label className="progress hint">
        <progress value={shareOf(report)} />
        {label(report)}
      </label>
    )
  )
}
