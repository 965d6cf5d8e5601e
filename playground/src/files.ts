// Files that the user drops or chooses.

import { visible } from "./dom.ts";
import { SPEC_BYTES, TRACE_BYTES } from "./limits.ts";

export interface Opened {
  spec: { name: string; text: string } | undefined;
  traces: File[];
}

async function bytesOf(file: File): Promise<ArrayBuffer> {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new Error(
      `${visible(file.name)} could not be read. If it is a folder, open the files in it.`,
    );
  }
}

async function readSpec(file: File): Promise<Opened["spec"]> {
  if (file.size > SPEC_BYTES)
    throw new Error(`${visible(file.name)} is over 1 MB, which is the limit for a spec.`);
  const bytes = new Uint8Array(await bytesOf(file));
  const encoding =
    { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return { name: file.name, text: new TextDecoder(encoding, { fatal: true }).decode(bytes) };
  } catch {
    throw new Error(`${visible(file.name)} is neither UTF-8 nor UTF-16. Save it as UTF-8.`);
  }
}

/** A `.traj` file is the spec, and the others are traces. Throws an error for people. */
export async function openFiles(files: File[]): Promise<Opened> {
  const specs = files.filter(({ name }) => /\.traj$/i.test(name));
  const traces = files.filter((file) => !specs.includes(file));
  if (specs.length > 1) throw new Error("The playground holds one .traj file at a time.");
  if (traces.reduce((sum, { size }) => sum + size, 0) > TRACE_BYTES) {
    throw new Error(
      `The playground reads up to ${TRACE_BYTES >> 20} MB of traces. For more, use \`trajc check\`.`,
    );
  }
  // A browser refuses to read a file again once it has changed, as the log of a running agent does.
  const copy = async (file: File): Promise<File> => new File([await bytesOf(file)], file.name);
  return {
    spec: specs[0] && (await readSpec(specs[0])),
    traces: await Promise.all(traces.map(copy)),
  };
}

/** Takes files that are dropped anywhere, before the editor can paste them in. `cover` shows during the drag. */
export function acceptDrops(cover: HTMLElement, onFiles: (files: File[]) => void): void {
  for (const type of ["dragenter", "dragover", "drop"] as const) {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      cover.hidden = type === "drop";
      if (type === "drop") onFiles([...event.dataTransfer.files]);
    };
    addEventListener(type, listener, { capture: true });
  }
  for (const type of ["dragleave", "pointermove"])
    cover.addEventListener(type, () => cover.toggleAttribute("hidden", true));
}
