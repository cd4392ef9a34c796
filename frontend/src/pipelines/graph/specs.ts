import type { Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { useJobTemplates, useLocalizedSpec } from "@/templates/queries";

/** For its title, icon and labels, which the newest version gives as well as the pinned one. */
export function useSpecOf(template: Schemas["TemplateRef"] | null) {
  const found = useJobTemplates(useProject().name).data?.find(
    ({ scope, name }) => scope === template?.scope && name === template.name,
  );
  return useLocalizedSpec(found?.spec);
}
