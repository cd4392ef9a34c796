import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { route, type Place } from "./places";

export interface FolderFilter {
  path: string;
  search?: string;
  cursor?: string;
}

export function placeKey({ area, project }: Place) {
  return ["files", area, project];
}

export function useFolder(place: Place, filter: FolderFilter) {
  const params = { path: { project: place.project }, query: filter };
  const folderKey = [...placeKey(place), "folder", filter.path];
  return useQuery({
    queryKey: [...folderKey, filter.search, filter.cursor],
    queryFn: ({ signal }) => unwrap(api.GET(route(place, ""), { params, signal })),
    // While a search or page loads, the same folder's rows stay. Another folder's would invite a wrong click.
    placeholderData: (before, query) =>
      folderKey.every((part, at) => query?.queryKey[at] === part) ? before : undefined,
  });
}

export function useFilePreview(place: Place, path: string) {
  const params = { path: { project: place.project }, query: { path } };
  return useQuery({
    queryKey: [...placeKey(place), "preview", path],
    queryFn: ({ signal }) => unwrap(api.GET(route(place, "/preview"), { params, signal })),
    gcTime: 0,
  });
}

function useChange<Given>(place: Place, send: (given: Given) => Promise<unknown>) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: send,
    onSettled: () => queries.invalidateQueries({ queryKey: [...placeKey(place), "folder"] }),
  });
}

export function useMakeFolder(place: Place) {
  const params = { path: { project: place.project } };
  return useChange(place, (path: string) => unwrap(api.POST(route(place, "/folders"), { params, body: { path } })));
}

export function useMove(place: Place) {
  const params = { path: { project: place.project } };
  return useChange(place, (body: { path: string; to: string }) =>
    unwrap(api.POST(route(place, "/move"), { params, body })),
  );
}

export function useDelete(place: Place) {
  return useChange(place, async (paths: string[]) => {
    for (const path of paths) {
      await unwrap(api.DELETE(route(place, ""), { params: { path: { project: place.project }, query: { path } } }));
    }
  });
}
