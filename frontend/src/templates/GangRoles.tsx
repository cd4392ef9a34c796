import { type DeclaredGang, FRAMEWORKS, frameworkTitle, ROLE_FIELDS } from "@/gangs/frameworks";
import { useGangText } from "@/gangs/text";
import { Section } from "@/ui/Page";
import styles from "./templates.module.css";

export function GangRoles({ gang }: { gang: DeclaredGang }) {
  const t = useGangText();
  return (
    <Section title={t("gang")} actions={<span className={styles.badge}>{frameworkTitle(gang.framework)}</span>}>
      <ul className={styles.declared}>
        {Object.entries(FRAMEWORKS.get(gang.framework)?.roles ?? {}).map(([role, least]) => (
          <li key={role}>
            <div>
              <strong>{role}</strong>
            </div>
            <div className={styles.facts}>
              {ROLE_FIELDS.map((field) => {
                const value = gang.roles?.[role]?.[field] ?? (field === "replicas" ? String(least) : null);
                return (
                  value && (
                    <span key={field}>
                      {t(`fields.${field}`)} <code>{typeof value === "string" ? value : `{${value.inputValue}}`}</code>
                    </span>
                  )
                );
              })}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
