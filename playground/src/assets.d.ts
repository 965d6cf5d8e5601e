/** What `build.ts` puts in the page. */
declare module "build:assets" {
  export interface Example {
    id: string;
    title: string;
    specName: string;
    spec: string;
    traceName: string;
    trace: string;
  }

  export const examples: [Example, ...Example[]];
  /** The package's WebAssembly, gzipped, in base64. */
  export const wasm: string;
  /** `worker/main.ts` and `bridge.ts`, bundled. */
  export const worker: string;
  export const bridge: string;
}
