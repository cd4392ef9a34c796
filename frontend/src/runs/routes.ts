import type { RouteHandle, Routes } from "@/app/routing";

export const routes: Routes = {
  global: [{ path: "runs/:run", lazy: async () => ({ Component: (await import("./RunRedirect")).RunRedirect }) }],
  inProject: [
    {
      path: "runs/:run",
      handle: { wide: true } satisfies RouteHandle,
      lazy: async () => ({ Component: (await import("./RunPage")).RunPage }),
    },
  ],
};
