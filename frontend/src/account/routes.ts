import type { Routes } from "@/app/routing";

export const routes: Routes = {
  global: [{ path: "account", lazy: { Component: async () => (await import("./AccountPage")).AccountPage } }],
};
