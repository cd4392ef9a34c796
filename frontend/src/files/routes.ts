import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [{ path: "files", lazy: async () => ({ Component: (await import("./FilesPage")).FilesPage }) }],
};
