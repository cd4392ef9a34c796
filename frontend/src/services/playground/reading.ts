/** A service may answer without end. */
export const MOST_BYTES = 8 * 2 ** 20;

export interface Content {
  /** Undefined if the bytes are no text. */
  text: string | undefined;
  parts: Uint8Array<ArrayBuffer>[];
  size: number;
  /** It went on beyond `MOST_BYTES`. */
  isCut: boolean;
}

/** Tells of the content so far, each time more of it has come. */
export async function readContent({ body }: Pick<Response, "body">, onMore?: (content: Content) => void) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let content: Content = { text: "", parts: [], size: 0, isCut: false };
  function decoded(part?: Uint8Array): string | undefined {
    try {
      const more = decoder.decode(part, { stream: Boolean(part) });
      return content.text === undefined || more.includes("\0") ? undefined : content.text + more;
    } catch {
      return undefined;
    }
  }
  const reader = body?.getReader();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const kept = part.value.subarray(0, MOST_BYTES - content.size);
    const isCut = kept.length < part.value.length;
    content = { text: decoded(kept), parts: [...content.parts, kept], size: content.size + kept.length, isCut };
    if (isCut) {
      await reader?.cancel();
      return content;
    }
    onMore?.(content);
  }
  return { ...content, text: decoded() };
}
