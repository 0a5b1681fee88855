import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { typedPath } from '../../base/files/path.ts'
import { route } from '../../base/route.ts'
import { exportTo } from './exporter.ts'
import type { Services } from './module.ts'
import type { ExportResult, ImportPreview, ImportResult } from './views.ts'

/** The node may be running in another folder than its caller. */
const path = z.string().transform(typedPath).refine(isAbsolute, 'give the whole path')
const encoding = z.string().optional()

export const movingApi = {
  /** What an import would bring, without changing anything. */
  'import.preview': route({ path, encoding }, (s: Services, i): Promise<ImportPreview> =>
    s.importer.preview(i.path, i.encoding),
  ),
  'import.run': route(
    { path, encoding, to: z.string().default('me') },
    (s: Services, i): Promise<ImportResult> => s.importer.run(i.path, i.to, i.encoding),
  ),
  'export.run': route({ path }, (s: Services, i): Promise<ExportResult> => exportTo(s, i.path)),
}
