import { useState, type DragEvent } from "react";

export interface ChosenFile {
  /** Below the folder that it was dropped on. */
  path: string;
  file: File;
}

async function filesIn(entry: FileSystemEntry): Promise<ChosenFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: ChosenFile[][] = [];
  for (;;) {
    // A reader gives about a hundred at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
}

async function droppedFiles({ items }: DataTransfer): Promise<ChosenFile[]> {
  const readings = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? filesIn(entry) : Promise.resolve(file ? [{ path: file.name, file }] : []);
  });
  return (await Promise.all(readings)).flat();
}

/** Files and whole folders. Without `onFiles` a drop is refused, where the browser would open the file instead. */
export function useDrop(onFiles: ((files: ChosenFile[]) => void) | undefined, onError: (error: unknown) => void) {
  const [isOver, setOver] = useState(false);
  const handlers = {
    onDragOver(event: DragEvent) {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = onFiles ? "copy" : "none";
      setOver(Boolean(onFiles));
    },
    onDragLeave(event: DragEvent) {
      if (!event.currentTarget.contains(event.relatedTarget as Node | null)) setOver(false);
    },
    onDrop(event: DragEvent) {
      event.preventDefault();
      setOver(false);
      if (onFiles) droppedFiles(event.dataTransfer).then(onFiles, onError);
    },
  };
  return { isOver, handlers };
}
