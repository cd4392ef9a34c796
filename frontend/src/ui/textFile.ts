import { formatBytes } from "./format";
import { useCommonText } from "./text";

/** The server explains its own limits. This one only keeps the browser alive. */
const LARGEST = 32 * 1024 * 1024;

/** Reads a file that the user chose, or says why it cannot be put into an editor. */
export function useTextFileReader(): (file: File) => Promise<{ text: string } | { problem: string }> {
  const t = useCommonText();
  return async (file) => {
    const { name } = file;
    if (file.size > LARGEST) return { problem: t("fileTooLarge", { name, limit: formatBytes(LARGEST) }) };
    try {
      return { text: new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()) };
    } catch {
      return { problem: t("fileNotText", { name }) };
    }
  };
}
