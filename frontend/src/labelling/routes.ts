import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "labelling", lazy: async () => ({ Component: (await import("./LabellingPage")).LabellingPage }) },
  ],
};
