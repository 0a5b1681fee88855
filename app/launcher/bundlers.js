// Each bundler returns its files as a map from names to contents, and leaves dist/ alone.
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { attempt, CACHE, DIST, ROOT } from './setup.js'

const ENTRIES = {
  cli: 'app/cli/main.ts',
  library: 'app/host/library.ts',
  main: 'app/main/start.ts',
  utility: 'app/main/utility.ts',
}

/**
 * These find native code, WebAssembly or their own workers beside themselves, so they cannot be moved.
 * electron-builder.yml lists them too.
 */
const EXTERNAL = [
  'electron',
  '@napi-rs/keyring',
  'better-sqlite3-multiple-ciphers',
  'mcl-wasm',
  'node-datachannel',
  'wasm-vips',
]

/** Bundled CommonJS packages still call `require` for Node's own modules. */
const REQUIRE = `import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);`

/** Port mapping's SSDP client reads its own manifest in a way that a bundler cannot follow. */
const SSDP_MANIFEST = {
  name: 'ssdp-manifest',
  setup(build) {
    build.onLoad({ filter: /ssdp[\\/]dist[\\/]src[\\/]ssdp\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8')
      const contents = source.replace("req('../../package.json')", "require('../../package.json')")
      if (contents === source) throw new Error('It no longer reads its manifest as this plugin expects.')
      return { contents }
    })
  },
}

/** To import `node:http` is to read all of its exports, and one of them loads the whole of Node's fetch client. */
const LAZY_HTTP = {
  name: 'lazy-http',
  setup(build) {
    const shim = { path: 'http', namespace: 'required' }
    build.onResolve({ filter: /^(node:)?http$/ }, ({ kind }) =>
      kind === 'import-statement' ? shim : undefined,
    )
    build.onLoad({ filter: /./, namespace: shim.namespace }, () => ({
      contents: "module.exports = require('node:http')",
    }))
  },
}

export async function node(sources) {
  const esbuild = await import('esbuild')
  const workers = sources.filter((path) => path.endsWith('-worker.ts'))
  const shared = {
    absWorkingDir: ROOT,
    outdir: DIST,
    bundle: true,
    write: false,
    platform: 'node',
    target: 'node24',
    external: EXTERNAL,
    logLevel: 'error',
  }
  try {
    const results = await Promise.all([
      esbuild.build({
        ...shared,
        entryPoints: {
          ...ENTRIES,
          ...Object.fromEntries(workers.map((path) => [basename(path, '.ts'), path])),
        },
        format: 'esm',
        splitting: true,
        chunkNames: 'chunk-[hash]',
        banner: { js: REQUIRE },
        plugins: [SSDP_MANIFEST, LAZY_HTTP],
      }),
      // A sandboxed preload has to be one CommonJS file.
      esbuild.build({
        ...shared,
        entryPoints: ['app/preload/preload.ts'],
        format: 'cjs',
        outExtension: { '.js': '.cjs' },
      }),
    ])
    const files = results.flatMap((result) => result.outputFiles)
    return new Map(files.map((file) => [basename(file.path), file.contents]))
  } catch (cause) {
    throw new Error('The sources do not build. Mend the errors above and try again.', { cause })
  } finally {
    await esbuild.stop()
  }
}

export async function ui() {
  const draft = join(CACHE, 'ui')
  const vite = ['node_modules/vite/bin/vite.js', 'build', 'app/ui', '--config=app/ui/vite.config.js']
  rmSync(draft, { recursive: true, force: true })
  if (!(await attempt(process.execPath, [...vite, `--outDir=${draft}`, '--logLevel=error']))) {
    throw new Error('The window does not build. Mend the errors above and try again.')
  }
  const paths = readdirSync(draft, { withFileTypes: true, recursive: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
  return new Map(paths.map((path) => [relative(draft, path), readFileSync(path)]))
}

/** The declarations of the API, and of all that they mention. */
export async function types() {
  const { default: ts } = await import('typescript')
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile)
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT)
  const emitting = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true }
  const wanted = new Set([join(ROOT, ENTRIES.library)])
  const program = ts.createProgram([...wanted], { ...options, ...emitting })
  const files = new Map()
  for (const path of wanted) {
    const { diagnostics } = program.emit(program.getSourceFile(path), (name, text) => {
      files.set(relative(ROOT, name), text)
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('.')) wanted.add(join(dirname(path), fileName))
      }
    })
    for (const { messageText } of diagnostics) {
      throw new Error(`The API's types do not build: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`)
    }
  }
  return files
}
