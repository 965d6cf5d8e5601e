// What the part of the address after `#` carries. A browser sends that part to no server.

import { SPEC_BYTES } from "./limits.ts";

export interface Link {
  spec: string;
  /** The example whose trace is open. A trace of the user's own leaves no mark here. */
  example: string | undefined;
}

export function fromBase64(text: string): Blob {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
}

/** The `deflate` format ends in a checksum, so a changed or cut link is never read as other rules. */
export async function toFragment({ spec, example }: Link): Promise<string> {
  const packed = new Response(
    new Blob([spec]).stream().pipeThrough(new CompressionStream("deflate")),
  );
  const binary = Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) =>
    String.fromCharCode(byte),
  ).join("");
  const text = btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `#${new URLSearchParams({ ...(example && { example }), spec: text })}`;
}

/** Throws an error for people if the fragment holds no whole spec. */
export async function fromFragment(fragment: string): Promise<Link> {
  const parts = new URLSearchParams(fragment.slice(1));
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > SPEC_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  try {
    const packed = fromBase64((parts.get("spec") ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    const unpacked = packed
      .stream()
      .pipeThrough(new DecompressionStream("deflate"))
      .pipeThrough(limited);
    return {
      spec: await new Response(unpacked).text(),
      example: parts.get("example") ?? undefined,
    };
  } catch {
    throw new Error(
      size > SPEC_BYTES
        ? "This link holds more than 1 MB, which is the limit for a spec."
        : "This link is damaged or was cut short, so its rules could not be read.",
    );
  }
}
