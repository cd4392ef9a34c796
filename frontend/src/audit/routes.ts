import type { Routes } from "@/app/routing";

export const routes: Routes = {
  global: [{ path: "audit", lazy: { Component: async () => (await import("./AuditPage")).InstallationAuditPage } }],
  inProject: [{ path: "audit", lazy: { Component: async () => (await import("./AuditPage")).ProjectAuditPage } }],
};
