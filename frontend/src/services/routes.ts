import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "services", lazy: async () => ({ Component: (await import("./ServicesPage")).ServicesPage }) },
    { path: "services/:service", lazy: async () => ({ Component: (await import("./ServicePage")).ServicePage }) },
  ],
};
