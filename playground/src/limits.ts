/** The library's own limit, applied before a link is unpacked or a file is put in the editor. */
export const SPEC_BYTES = 1 << 20;

/** Traces are held whole, in the page and again in WebAssembly, which has 4 GB at most. */
export const TRACE_BYTES = 256 << 20;

/** More than this would slow the editor, and nobody reads them. */
export const PROBLEMS_SHOWN = 200;
