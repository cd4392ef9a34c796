import type { RouteHandle, Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "labelling", lazy: async () => ({ Component: (await import("./LabellingPage")).LabellingPage }) },
    { path: "labelling/:labelling", lazy: async () => ({ Component: (await import("./ProjectPage")).ProjectPage }) },
    {
      path: "labelling/:labelling/work",
      handle: { wide: true } satisfies RouteHandle,
      lazy: async () => ({ Component: (await import("./workbench/WorkbenchPage")).WorkbenchPage }),
    },
  ],
};
