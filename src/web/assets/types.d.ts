/** The bindings that wasm-bindgen writes for `src/web/mod.rs`. */
declare module "#core" {
  export function initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  export function reply(route: string, body: string): string;
  export function answer(query: string, rank: number, count: number, canPause: boolean): Promise<void>;
}

// Browsers have these, but TypeScript's library does not yet.
interface Uint8ArrayConstructor {
  fromBase64(text: string, options?: { alphabet: "base64url" }): Uint8Array<ArrayBuffer>;
}

interface Uint8Array {
  toBase64(options: { alphabet: "base64url"; omitPadding: boolean }): string;
}
