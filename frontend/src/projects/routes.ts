import type { Routes } from "@/app/routing";

export const routes: Routes = {
  global: [{ path: "projects", lazy: { Component: async () => (await import("./ProjectsPage")).ProjectsPage } }],
  inProject: [{ path: "settings", lazy: { Component: async () => (await import("./SettingsPage")).SettingsPage } }],
};
