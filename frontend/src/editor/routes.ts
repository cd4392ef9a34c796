import type { RouteHandle, Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    {
      path: "pipelines/:pipeline/edit",
      handle: { wide: true } satisfies RouteHandle,
      lazy: async () => ({ Component: (await import("./EditorPage")).EditorPage }),
    },
  ],
};
