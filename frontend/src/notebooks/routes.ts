import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "notebooks", lazy: async () => ({ Component: (await import("./NotebooksPage")).NotebooksPage }) },
  ],
};
