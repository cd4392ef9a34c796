import type { TemplateSpec } from "./spec";
import type { useText } from "./text";

/** One line on how a version differs from the one before. Both come from the server, so their keys are in one order. */
export function changesBetween(before: TemplateSpec, after: TemplateSpec, t: ReturnType<typeof useText>): string {
  const differs = (...keys: (keyof TemplateSpec)[]) =>
    keys.some((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
  const names: Record<"added" | "removed" | "changed", string[]> = { added: [], removed: [], changed: [] };
  for (const list of ["arguments", "inputs", "outputs"] as const) {
    const old = new Map(before[list]?.map((field) => [field.name, JSON.stringify(field)]));
    for (const field of after[list] ?? []) {
      if (!old.has(field.name)) names.added.push(field.name);
      else if (old.get(field.name) !== JSON.stringify(field)) names.changed.push(field.name);
      old.delete(field.name);
    }
    names.removed.push(...old.keys());
  }
  if (differs("image")) names.changed.push(t("changes.image"));
  if (differs("command", "use_entrypoint", "kind")) names.changed.push(t("changes.command"));
  if (differs("environment")) names.changed.push(t("changes.environment"));
  if (differs("resources")) names.changed.push(t("changes.resources"));
  if (differs("gang")) names.changed.push(t("changes.gang"));
  if (differs("title", "description", "category", "icon", "translations")) names.changed.push(t("changes.wording"));
  const said = (["added", "removed", "changed"] as const)
    .filter((how) => names[how].length)
    .map((how) => t(`changes.${how}`, { names: names[how].join(t("changes.comma")) }));
  return said.join(" · ") || t("changes.order");
}
