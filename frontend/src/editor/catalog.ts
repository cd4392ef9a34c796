import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { createContext, useContext, useMemo } from "react";
import { type Language, useLanguage } from "@/app/i18n";
import { useProject } from "@/app/session";
import { type JobTemplate, jobTemplateVersionsQuery, localizeSpec } from "@/templates/queries";
import type { Spec, SpecOf, TemplateRef } from "./model/types";

export interface Catalog {
  /** What the palette offers. */
  newest: JobTemplate[];
  /** In the user's language. */
  specOf: SpecOf;
}

export const templateKey = ({ scope, name, version }: TemplateRef) => `${scope}/${name}/${version}`;

export function shownSpec({ spec }: JobTemplate, language: Language): Spec {
  return { arguments: [], inputs: [], outputs: [], ...localizeSpec(spec, language) };
}

export function makeCatalog(newest: JobTemplate[], older: JobTemplate[], language: Language): Catalog {
  const specs = new Map([...older, ...newest].map((each) => [templateKey(each), shownSpec(each, language)]));
  return { newest, specOf: (template) => specs.get(templateKey(template)) };
}

const allVersions = (results: UseQueryResult<JobTemplate[]>[]) => results.flatMap(({ data }) => data ?? []);

/** Also fetches the pinned versions that are not the newest, or are archived. */
export function useCatalogOf(newest: JobTemplate[], pinned: readonly TemplateRef[]): Catalog {
  const project = useProject().name;
  const language = useLanguage();
  const listed = new Set(newest.map(templateKey));
  const lacking = new Map(
    pinned.filter((each) => !listed.has(templateKey(each))).map((each) => [`${each.scope}/${each.name}`, each]),
  );
  const older = useQueries({
    queries: Array.from(lacking.values(), ({ scope, name }) => jobTemplateVersionsQuery(project, scope, name)),
    combine: allVersions,
  });
  return useMemo(() => makeCatalog(newest, older, language), [newest, older, language]);
}

export const CatalogContext = createContext<Catalog>({ newest: [], specOf: () => undefined });

export function useCatalog(): Catalog {
  return useContext(CatalogContext);
}
