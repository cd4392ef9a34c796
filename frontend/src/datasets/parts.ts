import type { ChosenFile } from "@/files/dropping";

const LITTER = /(^|\/)(\.git|\.DS_Store|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|\._[^/]*)(\/|$)/;
const SAMPLE_BYTES = 64 * 1024;

/** In an order that is the same each time, and without what the server would leave out. */
export function tidied(chosen: ChosenFile[]): ChosenFile[] {
  return chosen
    .map(({ path, file }) => ({ path: path.replace(/^\//, ""), file }))
    .filter(({ path }) => !LITTER.test(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The one folder that holds them all, if there is one. */
export function topFolder(files: ChosenFile[]): string | undefined {
  const top = files[0]?.path.split("/")[0];
  return files.every(({ path }) => path.startsWith(`${top}/`)) ? top : undefined;
}

/** The files' bytes, one after the other, cut into parts. Nothing is read yet. */
export function cut(files: Blob[], partSize: number): Blob[][] {
  const parts: Blob[][] = [];
  let room = 0;
  for (const file of files) {
    for (let start = 0; start < file.size;) {
      if (!room) {
        parts.push([]);
        room = partSize;
      }
      const piece = file.slice(start, start + room);
      parts.at(-1)?.push(piece);
      start += piece.size;
      room -= piece.size;
    }
  }
  return parts;
}

/** Changes when a file does. Browsers offer SHA-256 only over HTTPS, so this is FNV-1a. */
export async function fingerprintOf(files: File[]): Promise<string> {
  const times = new Float64Array(files.map(({ lastModified }) => lastModified));
  const sample = await new Blob([times, files[0]?.slice(0, SAMPLE_BYTES) ?? ""]).arrayBuffer();
  const hash = new Uint8Array(sample).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16);
}
