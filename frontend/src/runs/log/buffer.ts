import { labelOf } from "@/gangs/ranks";
import { withMarksShown } from "./marks";
import { withoutPoints } from "./points";
import { readLine } from "./terminal";

/** A stretch of a log. Offsets are in bytes. */
export interface Chunk {
  offset: number;
  next_offset: number;
  text: string;
}

export interface Size {
  bytes: number;
  lines: number;
}

/** What is loaded at first, and by each "load earlier". */
export const PORTION: Size = { bytes: 16 * 2 ** 20, lines: 200_000 };
export const CAPACITY: Size = { bytes: 4 * PORTION.bytes, lines: 4 * PORTION.lines };

/** The loaded end of a log, as lines. The last line is the one being written, and may be empty. */
export class LogBuffer {
  plain: string[] = [""];
  styled: string[] = [""];
  private chunks: Chunk[] = [];
  private unfinished = "";
  private carried = "";

  constructor(private readonly capacity: Size = CAPACITY) {}

  get start(): number {
    return this.chunks[0]?.offset ?? 0;
  }

  get end(): number {
    return this.chunks.at(-1)?.next_offset ?? 0;
  }

  get lineCount(): number {
    return this.plain.length - (this.unfinished ? 0 : 1);
  }

  /** How much earlier text still fits. */
  get room(): Size {
    return { bytes: this.capacity.bytes - (this.end - this.start), lines: this.capacity.lines - this.lineCount };
  }

  /** Gives the index of the first line that changed. When it overflows, the older half goes. */
  append(chunk: Chunk): number {
    if (this.chunks.length && chunk.offset < this.end) return this.plain.length - 1;
    const changed = this.plain.length - 1;
    this.chunks.push(chunk);
    this.read(chunk.text);
    if (this.room.bytes >= 0 && this.room.lines >= 0) return changed;
    const middle = (this.start + this.end) / 2;
    this.chunks = this.chunks.filter((each) => each.offset >= middle || each === chunk);
    this.readAgain();
    return 0;
  }

  prepend(chunk: Chunk): void {
    if (chunk.next_offset !== this.start) return;
    this.chunks.unshift(chunk);
    this.readAgain();
  }

  /** For a log that is read as a whole each time. Gives the index of the first line that changed. */
  replace(text: string): number {
    const known = this.chunks.map((chunk) => chunk.text).join("");
    const grew = text.startsWith(known);
    if (grew) return this.append({ offset: known.length, next_offset: text.length, text: text.slice(known.length) });
    this.chunks = [{ offset: 0, next_offset: text.length, text }];
    this.readAgain();
    return 0;
  }

  private readAgain(): void {
    [this.plain, this.styled, this.unfinished, this.carried] = [[""], [""], "", ""];
    this.read(this.chunks.map((chunk) => chunk.text).join(""));
  }

  private read(text: string): void {
    const raws = withMarksShown(withoutPoints(this.unfinished + text)).split("\n");
    this.plain.pop();
    this.styled.pop();
    raws.forEach((raw, index) => {
      const line = readLine(raw, this.carried);
      this.plain.push(line.plain);
      this.styled.push(line.styled);
      // The colours that a gang's member leaves on must not reach the next member's line.
      if (index < raws.length - 1) this.carried = labelOf(raw) ? "" : line.carried;
      else this.unfinished = raw;
    });
  }
}

const NEWLINE = 10;

/**
 * The last `lines` lines of bytes that were read from `offset`. A cut first line is left for the next portion, unless
 * it is most of them.
 */
export function lastLines(bytes: Uint8Array, offset: number, lines: number): Chunk {
  let start = bytes.length - 1;
  let counted = 0;
  for (; counted < lines && start > 0; counted++) start = bytes.lastIndexOf(NEWLINE, start - 1);
  start = counted === lines && start >= 0 ? start + 1 : 0;
  if (start === 0 && offset > 0) {
    const second = bytes.indexOf(NEWLINE) + 1;
    start = second < bytes.length / 2 ? second : 0;
    while (start < 3 && continuesCharacter(bytes[start])) start++;
  }
  const text = new TextDecoder().decode(bytes.subarray(start));
  return { offset: offset + start, next_offset: offset + bytes.length, text };
}

/** Without a last character that the task may have half written. */
export function wholeCharacters(bytes: Uint8Array): Uint8Array {
  let end = bytes.length;
  while (end > bytes.length - 3 && continuesCharacter(bytes[end - 1])) end--;
  return (bytes[end - 1] ?? 0) >= 0xc0 ? bytes.subarray(0, end - 1) : bytes;
}

function continuesCharacter(byte: number | undefined): boolean {
  return byte !== undefined && byte >> 6 === 0b10;
}
