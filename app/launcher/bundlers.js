// Each bundler returns its files as a map from names to contents, and leaves dist/ alone.
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { attempt, CACHE, DIST, ROOT } from './setup.js'

const ENTRIES = {
  cli: 'app/cli/main.ts',
  errors: 'core/base/errors.ts',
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
  // Its licence, the LGPL, asks that people can replace it.
  'libheif-js',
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

/** Over half of zod is its messages in other languages, which Kith never shows. */
const NO_ZOD_LOCALES = {
  name: 'no-zod-locales',
  setup: (build) =>
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: '' })),
}

/** Commander loads this for subcommands that are programs of their own, and Kith has none. */
const NO_SUBPROGRAMS = {
  name: 'no-subprograms',
  setup(build) {
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules[\\/]commander[\\/]/.test(importer) ? { path, namespace: 'unused' } : undefined,
    )
    build.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'export default {}' }))
  },
}

/** Takes whatever is loaded on demand from the chunks of another build. So too `KithError`, which must be one class. */
const chunksOf = ({ inputs, outputs }) => ({
  name: 'chunks',
  setup(build) {
    const built = new Map(Object.entries(outputs).map(([file, { entryPoint }]) => [entryPoint, file]))
    build.onResolve({ filter: /./ }, ({ path, kind, importer }) => {
      const imports = inputs[relative(ROOT, importer).replaceAll(sep, '/')]?.imports
      const source = imports?.find(({ original }) => original === path)?.path
      if (!source || (kind !== 'dynamic-import' && source !== ENTRIES.errors)) return undefined
      return { path: `./${basename(built.get(source))}`, external: true }
    })
  },
})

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
    const whole = await esbuild.build({
      ...shared,
      entryPoints: {
        ...ENTRIES,
        ...Object.fromEntries(workers.map((path) => [basename(path, '.ts'), path])),
      },
      format: 'esm',
      splitting: true,
      chunkNames: 'chunk-[hash]',
      banner: { js: REQUIRE },
      metafile: true,
      plugins: [SSDP_MANIFEST, NO_ZOD_LOCALES, LAZY_HTTP],
    })
    const single = { ...shared, format: 'cjs', outExtension: { '.js': '.cjs' } }
    const results = await Promise.all([
      // The command again, as one file. Importing its chunks, and Node's modules as ESM, takes longer than its work.
      esbuild.build({
        ...single,
        entryPoints: { cli: ENTRIES.cli },
        plugins: [chunksOf(whole.metafile), NO_SUBPROGRAMS],
      }),
      // A sandboxed preload has to be one CommonJS file.
      esbuild.build({ ...single, entryPoints: ['app/preload/preload.ts'] }),
    ])
    const files = [whole, ...results].flatMap((result) => result.outputFiles)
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
