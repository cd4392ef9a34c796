import { AutoComplete, Select } from "antd";
import { Fragment, useId } from "react";
import { type DeclaredGang, FRAMEWORKS, type Role, ROLE_FIELDS } from "@/gangs/frameworks";
import { useGangText } from "@/gangs/text";
import { Section } from "@/ui/Page";
import { Field, FieldError } from "../Field";
import shared from "../templates.module.css";
import { useEditing, useError } from "./editing";
import styles from "./form.module.css";

const rolesOf = (framework: string) => Object.entries(FRAMEWORKS.get(framework)?.roles ?? {});

export function GangSection() {
  const t = useGangText();
  const id = useId();
  const { draft, change } = useEditing();
  const { gang } = draft;
  const error = useError(["gang"], { deep: true });

  function choose(framework: string) {
    const kept = Object.entries(gang?.roles ?? {}).filter(([name]) =>
      rolesOf(framework).some(([role]) => role === name),
    );
    change({ gang: framework ? { framework, roles: Object.fromEntries(kept) } : null });
  }

  const options = [...FRAMEWORKS].map(([value, { title }]) => ({ value, label: title }));
  return (
    <Section title={t("gang")}>
      <div className={`${styles.body} ${styles.grid}`}>
        <Field id={id} label={t("framework")}>
          <Select
            id={id}
            value={gang?.framework ?? ""}
            onChange={choose}
            options={[{ value: "", label: t("none") }, ...options]}
          />
        </Field>
        {gang && (
          <div className={styles.roles}>
            <span>{t("role")}</span>
            {ROLE_FIELDS.map((field) => (
              <span key={field}>{t(`fields.${field}`)}</span>
            ))}
            {rolesOf(gang.framework).map(([role, least]) => (
              <Fragment key={role}>
                <code>{role}</code>
                {ROLE_FIELDS.map((field) => (
                  <RoleField key={field} {...{ gang, role, field, least }} />
                ))}
              </Fragment>
            ))}
          </div>
        )}
        <div className={styles.wide}>
          <FieldError error={error} />
          {!error && <div className={shared.help}>{t(gang ? "rolesHelp" : "about")}</div>}
        </div>
      </div>
    </Section>
  );
}

interface RoleFieldProps {
  gang: DeclaredGang;
  role: string;
  field: keyof Role;
  least: number;
}

/** A text, or an argument, which is shown and may be typed as `{name}`. */
function RoleField({ gang, role, field, least }: RoleFieldProps) {
  const t = useGangText();
  const { draft, change } = useEditing();
  const error = useError(["gang", "roles", role, field], { deep: true });
  const offered = draft.arguments
    .filter(({ name, type = "text" }) => name && ["text", "number", "choice"].includes(type))
    .map(({ key, name }) => ({ key, value: `{${name}}` }));
  const value = gang.roles?.[role]?.[field] ?? "";
  const nameOf = (key: string) => draft.arguments.find((each) => each.key === key)?.name ?? "";

  function type(text: string) {
    const argument = offered.find((each) => each.value === text);
    const changed = { ...gang.roles?.[role], [field]: argument ? { inputValue: argument.key } : text || null };
    change({ gang: { ...gang, roles: { ...gang.roles, [role]: changed } } });
  }

  return (
    <AutoComplete
      aria-label={t("fieldOf", { field: t(`fields.${field}`), role })}
      className={styles.mono}
      status={error ? "error" : undefined}
      placeholder={field === "replicas" ? String(least) : "–"}
      popupMatchSelectWidth={false}
      options={offered.map(({ value }) => ({ value }))}
      value={typeof value === "string" ? value : `{${nameOf(value.inputValue)}}`}
      onChange={type}
    />
  );
}
