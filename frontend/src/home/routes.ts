import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [{ index: true, lazy: async () => ({ Component: (await import("./HomePage")).HomePage }) }],
};
