import type { RouteObject } from "react-router";

/** What a folder's `routes.ts` exports. */
export interface Routes {
  /** Below `/projects/:project`, where `useProject` works. */
  inProject?: RouteObject[];
  global?: RouteObject[];
}

export interface RouteHandle {
  /** The page needs the room, so the navigation shrinks to its icons. */
  wide?: boolean;
}
