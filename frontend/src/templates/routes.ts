import type { Routes } from "@/app/routing";

export const routes: Routes = {
  inProject: [
    { path: "templates", lazy: async () => ({ Component: (await import("./CatalogPage")).CatalogPage }) },
    { path: "templates/new", lazy: async () => ({ Component: (await import("./form/FormPage")).FormPage }) },
    {
      path: "templates/:scope/:name",
      lazy: async () => ({ Component: (await import("./TemplatePage")).TemplatePage }),
    },
  ],
};
