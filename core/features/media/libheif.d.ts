/** The package has types only for its C interface. */
declare module 'libheif-js/wasm-bundle.js' {
  interface HeifImage {
    get_width(): number
    get_height(): number
    is_primary(): boolean
    has_alpha_channel(): boolean
    /** Fills `data` with upright RGBA, and answers `null` if it cannot. */
    display(into: { data: Uint8Array }, done: (filled: object | null) => void): void
    free(): void
  }
  const libheif: { HeifDecoder: new () => { decode(data: Uint8Array): HeifImage[] } }
  export default libheif
}
