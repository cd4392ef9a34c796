import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "models", lazy: async () => ({ Component: (await import("./ModelsPage")).ModelsPage }) },
    { path: "models/:model", lazy: async () => ({ Component: (await import("./ModelPage")).ModelPage }) },
    { path: "models/:model/compare", lazy: async () => ({ Component: (await import("./ComparePage")).ComparePage }) },
    {
      path: "models/:model/versions/:version",
      lazy: async () => ({ Component: (await import("./VersionPage")).VersionPage }),
    },
  ],
};
