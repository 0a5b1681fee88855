// The folder tree is the architecture: docs/architecture.md has the picture.
const LAYERS = [
  'base',
  'store',
  'network',
  'identity',
  'audience',
  'jobs',
  'people',
  'mail',
  'spaces',
  'features',
]

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to })
const inCore = (folders) => `^core/(${folders.join('|')})/`

export default {
  forbidden: [
    {
      ...forbid('no-cycles', 'Folders depend on each other in one direction.', {}, { circular: true }),
      scope: 'folder',
    },
    ...LAYERS.map((layer, index) =>
      forbid(
        `${layer}-imports-downwards`,
        'A layer imports only those before it.',
        { path: inCore([layer]) },
        {
          path: [inCore([...LAYERS.slice(index + 1), 'sim', 'bench']), '^core/[^/]+$'],
        },
      ),
    ),
    forbid(
      'roles-need-no-account',
      'A role runs on a node that may have no identity.',
      { path: '^core/roles/' },
      {
        path: [inCore([...LAYERS.slice(LAYERS.indexOf('audience')), 'sim', 'bench']), '^core/[^/]+$'],
      },
    ),
    forbid('core-knows-no-app', 'core knows nothing of the app.', { path: '^core/' }, { path: '^app/' }),
    forbid(
      'wasm-stands-alone',
      'wasm imports nothing of ours.',
      { path: '^wasm/' },
      { path: '^(app|core)/' },
    ),
  ],
  options: {
    includeOnly: '^(app|core|wasm)/',
    exclude: '\\.test\\.tsx?$|/node_modules/',
    tsPreCompilationDeps: true,
  },
}
