import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "sources", lazy: async () => ({ Component: (await import("./SourcesPage")).SourcesPage }) },
    { path: "sources/:source", lazy: async () => ({ Component: (await import("./SourcePage")).SourcePage }) },
  ],
};
