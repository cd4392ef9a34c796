import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import styles from "./models.module.css";
import type { Model, VersionSummary } from "./queries";

export function Aliases({ aliases }: Pick<VersionSummary, "aliases">) {
  return aliases.map((alias) => (
    <span key={alias} className={`${styles.alias} truncate`} title={alias}>
      {alias}
    </span>
  ));
}

/** Each leads to the version that it names. */
export function AliasLinks({ model }: { model: Model }) {
  const project = useProject().name;
  return (
    <span className={styles.aliases}>
      {Object.entries(model.aliases).map(([alias, number]) => (
        <Link
          key={alias}
          to={paths.modelVersion(project, model.name, number)}
          className={`${styles.alias} truncate`}
          title={alias}
        >
          {alias} <b>v{number}</b>
        </Link>
      ))}
    </span>
  );
}

export function VersionLink({ version: { model, number } }: { version: VersionSummary }) {
  return <Link to={paths.modelVersion(useProject().name, model, number)}>v{number}</Link>;
}

export function ServiceLinks({ version }: { version: VersionSummary }) {
  const project = useProject().name;
  const names = [...new Set(version.used_by.map(({ name }) => name))];
  return names.map((name, place) => (
    <span key={name}>
      {place > 0 && ", "}
      <Link to={paths.service(project, name)}>{name}</Link>
    </span>
  ));
}
