import { QueryClient } from "@tanstack/react-query";
import { ApiError } from "@/api/client";
import { meQuery, projectsQuery } from "./session";

function mayPass(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often this very machine, which answers while the browser counts as offline.
    queries: { networkMode: "always", retry: (failures, error) => mayPass(error) && failures < 2 },
    mutations: { networkMode: "always" },
  },
});

/** Asked for at once, and awaited before the first render: React would hold a suspended page back for 300 ms. */
export const sessionLoaded = Promise.all([
  queryClient.prefetchQuery(meQuery),
  queryClient.prefetchQuery(projectsQuery),
]);
