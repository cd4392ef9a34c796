import { useQueryClient } from "@tanstack/react-query";
import type { ChosenFile } from "./dropping";
import { joinPath, type Entry, type Place } from "./places";
import { placeKey } from "./queries";
import { isUnderWay, startUploads, useUploads } from "./uploads";

/** Uploads into a folder whose `entries` are on the page. */
export function useUploader(place: Place, folder: string, entries: Entry[] = []) {
  const queries = useQueryClient();

  function onStored() {
    // Of many uploads, only the last restarts a refresh that is under way.
    const cancelRefetch = !useUploads.getState().uploads.some(isUnderWay);
    void queries.invalidateQueries({ queryKey: placeKey(place) }, { cancelRefetch });
  }

  return (files: ChosenFile[]) => {
    const taken = new Set(entries.filter(({ kind }) => kind === "file").map(({ path }) => path));
    const paths = files.map(({ path, file }) => ({ path: joinPath(folder, path), file }));
    startUploads(paths.map((each) => ({ ...each, place, taken: taken.has(each.path), onStored })));
  };
}
