import type { Routes } from "@/app/routing";

const datasetPage = async () => ({ Component: (await import("./DatasetPage")).DatasetPage });

export const routes: Routes = {
  inProject: [
    { path: "datasets", lazy: async () => ({ Component: (await import("./DatasetsPage")).DatasetsPage }) },
    { path: "datasets/:dataset", lazy: datasetPage },
    { path: "datasets/:dataset/versions/:version", lazy: datasetPage },
  ],
};
