import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [{ path: "datasets", lazy: async () => ({ Component: (await import("./DatasetsPage")).DatasetsPage }) }],
};
