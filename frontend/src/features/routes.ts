import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "features", lazy: async () => ({ Component: (await import("./FeaturesPage")).FeaturesPage }) },
    { path: "features/:view", lazy: async () => ({ Component: (await import("./ViewPage")).ViewPage }) },
  ],
};
