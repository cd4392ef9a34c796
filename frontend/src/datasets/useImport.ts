import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useProject } from "@/app/session";
import type { ChosenFile } from "@/files/dropping";
import { addVersion, type NewVersion, type Upload, useDiscardUpload } from "./queries";
import { sendFiles, type SendingProgress } from "./sending";

interface Wanted {
  dataset: string;
  files: ChosenFile[];
  name?: string;
  version: NewVersion;
}

/** Sends the files, unless the server has them, and starts their import. Leaving the page stops the sending. */
export function useImport(earlier: Upload | undefined) {
  const [project, discarding] = [useProject().name, useDiscardUpload()];
  const [progress, onProgress] = useState<SendingProgress>();
  const stop = useRef<AbortController>(undefined);
  const failed = useRef(earlier?.operation?.failure ? earlier : undefined);
  const request = useMutation({
    networkMode: "always",
    mutationFn: async ({ dataset, files, name, version }: Wanted) => {
      const { signal } = (stop.current = new AbortController());
      const upload = files.length ? await sendFiles(project, files, { name, onProgress, signal }) : earlier;
      // A file that has been mended takes the place of the one that could not be read.
      if (failed.current && failed.current.id !== upload?.id) discarding.mutate(failed.current.id);
      failed.current = upload;
      return addVersion(project, dataset, { ...version, upload: upload?.id });
    },
    onSettled: () => onProgress(undefined),
  });
  useEffect(() => () => stop.current?.abort(), []);
  return { request, progress };
}
