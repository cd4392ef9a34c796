const TIME_TO_SAVE_MS = 60_000;

/** Lets the browser save what the page holds. */
export function saveAs(content: Blob, fileName: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE_MS);
}
