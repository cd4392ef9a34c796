import type { Build } from "./queries";

/** Which of these a build has depends on its method. */
export interface Recipe {
  base?: string;
  pip?: string[];
  apt?: string[];
  modules?: string[];
  text?: string;
  arguments?: Record<string, string>;
  target?: string | null;
  exclude?: string[];
}

export const recipeOf = (build: Build): Recipe => build.recipe;
