import type { Schemas } from "@/api/client";
import known from "./frameworks.json";

export type DeclaredGang = Schemas["TemplateGang"];
export type Role = Schemas["TemplateRole"];
export const ROLE_FIELDS = ["replicas", "cpu", "memory", "gpu"] as const;

/** Each role has its least number of replicas. A test holds the file to cubeyard/workflow/gangs.py. */
export const FRAMEWORKS = new Map<string, { title: string; roles: Record<string, number> }>(Object.entries(known));

export function frameworkTitle(framework: string): string {
  return FRAMEWORKS.get(framework)?.title ?? framework;
}

/** Undefined while a number of replicas is known only at run time, for which `argument` gives undefined. */
export function sizeOf(gang: DeclaredGang, argument: (name: string) => string | undefined): number | undefined {
  let size = 0;
  for (const [role, least] of Object.entries(FRAMEWORKS.get(gang.framework)?.roles ?? {})) {
    const declared = gang.roles?.[role]?.replicas ?? "";
    const text = (typeof declared === "string" ? declared : argument(declared.inputValue))?.trim();
    if (text === undefined || !/^\d{0,9}$/.test(text)) return undefined;
    size += text ? Number(text) : least;
  }
  return size || undefined;
}

/** The same gang, with each field of each role replaced. One that becomes null is left out. */
export function mapRoles(gang: DeclaredGang, change: (value: NonNullable<Role["cpu"]>) => Role["cpu"]): DeclaredGang {
  const changed = (role: Role) =>
    Object.entries(role).flatMap(([field, value]) => {
      const next = value == null ? null : change(value);
      return next == null ? [] : [[field, next] as const];
    });
  const roles = Object.entries(gang.roles ?? {}).map(
    ([name, role]) => [name, Object.fromEntries(changed(role))] as const,
  );
  return { ...gang, roles: Object.fromEntries(roles) };
}
