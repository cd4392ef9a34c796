import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "images", lazy: async () => ({ Component: (await import("./ImagesPage")).ImagesPage }) },
    { path: "images/:image", lazy: async () => ({ Component: (await import("./ImagePage")).ImagePage }) },
    { path: "builds/:build", lazy: async () => ({ Component: (await import("./BuildPage")).BuildPage }) },
  ],
};
