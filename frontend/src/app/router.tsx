import { createBrowserRouter } from "react-router";
import { Loading } from "@/ui/states";
import { LastProject, ProjectScope } from "./ProjectScope";
import { sessionLoaded } from "./queryClient";
import { NotFound, RouteFailure } from "./RouteFailure";
import type { Routes } from "./routing";
import { Shell } from "./Shell";

const subjects = Object.values(import.meta.glob<Routes>("../*/routes.ts", { eager: true, import: "routes" }));

export const router = createBrowserRouter([
  {
    Component: Shell,
    loader: () => sessionLoaded,
    shouldRevalidate: () => false,
    ErrorBoundary: RouteFailure,
    HydrateFallback: Loading,
    children: [
      {
        ErrorBoundary: RouteFailure,
        children: [
          { index: true, Component: LastProject },
          ...subjects.flatMap((routes) => routes.global ?? []),
          {
            path: "projects/:project",
            Component: ProjectScope,
            children: subjects.flatMap((routes) => routes.inProject ?? []),
          },
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);
