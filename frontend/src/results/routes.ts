import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [{ path: "runs/compare", lazy: async () => ({ Component: (await import("./ComparePage")).ComparePage }) }],
};
