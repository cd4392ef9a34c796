import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "react-router/dom";
import { SessionWatch } from "@/account/SessionWatch";
import { Appearance } from "./Appearance";
import { queryClient } from "./queryClient";
import { router } from "./router";

export function Studio() {
  return (
    <QueryClientProvider client={queryClient}>
      <Appearance>
        <RouterProvider router={router} />
        <SessionWatch />
      </Appearance>
    </QueryClientProvider>
  );
}
