import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "pipelines", lazy: async () => ({ Component: (await import("./PipelinesPage")).PipelinesPage }) },
    { path: "pipelines/:pipeline", lazy: async () => ({ Component: (await import("./PipelinePage")).PipelinePage }) },
  ],
};
