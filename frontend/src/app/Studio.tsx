import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "react-router/dom";
import { ApiError } from "@/api/client";
import { Appearance } from "./Appearance";
import { router } from "./router";
import { meQuery, projectsQuery } from "./session";

function mayPass(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

const queries = new QueryClient({
  defaultOptions: {
    // The server is often this very machine, which answers while the browser counts as offline.
    queries: { networkMode: "always", retry: (failures, error) => mayPass(error) && failures < 2 },
    mutations: { networkMode: "always" },
  },
});
void queries.prefetchQuery(meQuery);
void queries.prefetchQuery(projectsQuery);

export function Studio() {
  return (
    <QueryClientProvider client={queries}>
      <Appearance>
        <RouterProvider router={router} />
      </Appearance>
    </QueryClientProvider>
  );
}
