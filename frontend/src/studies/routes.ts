import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "studies", lazy: async () => ({ Component: (await import("./StudiesPage")).StudiesPage }) },
    { path: "studies/new", lazy: async () => ({ Component: (await import("./form/FormPage")).FormPage }) },
    { path: "studies/:study", lazy: async () => ({ Component: (await import("./StudyPage")).StudyPage }) },
  ],
};
