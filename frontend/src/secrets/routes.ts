import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [{ path: "secrets", lazy: async () => ({ Component: (await import("./SecretsPage")).SecretsPage }) }],
};
