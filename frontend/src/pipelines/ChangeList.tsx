import { ArrowRightOutlined } from "@ant-design/icons";
import { lazy, Suspense } from "react";
import type { Schemas } from "@/api/client";
import { Empty } from "@/ui/states";
import { useFieldName } from "./fieldNames";
import { useText } from "./text";
import styles from "./versions.module.css";

const TextDiff = lazy(() => import("./TextDiff"));

type Change = Schemas["PipelineChange"];
const TONES = { added: "success", removed: "danger", changed: "accent" };

/** A card for each task, parameter or variable that differs. */
export function ChangeList({ diff }: { diff: Schemas["PipelineDiff"] }) {
  const t = useText();
  const subjects = new Map<string, [Change, ...Change[]]>();
  for (const change of diff.changes) {
    const key = `${change.subject} ${change.task ?? change.name}`;
    if (!subjects.get(key)?.push(change)) subjects.set(key, [change]);
  }
  const moved = diff.moved.length > 0 && t("changes.moved", { count: diff.moved.length });
  if (!subjects.size) return <Empty title={t(moved ? "changes.onlyLayout" : "changes.none")} description={moved} />;
  return (
    <>
      {[...subjects].map(([key, changes]) => (
        <Subject key={key} changes={changes} />
      ))}
      {moved && <span className="quiet">{moved}</span>}
    </>
  );
}

function Subject({ changes }: { changes: [Change, ...Change[]] }) {
  const t = useText();
  const fieldName = useFieldName();
  const [{ subject, name, kind }] = changes;
  const title = name || t("changes.subject.pipeline");
  const rows = changes.filter(({ field }) => field).sort((one, other) => one.field.localeCompare(other.field));
  return (
    <article className={`panel ${styles.subject}`} aria-label={title}>
      <header>
        <span className={styles.tag} data-tone={TONES[kind]}>
          {t(`changes.kind.${kind}`)}
        </span>
        <h3 className="truncate" title={title}>
          {title}
        </h3>
        {name && <span className={styles.subjectKind}>{t(`changes.subject.${subject}`)}</span>}
      </header>
      {rows.map((change) => (
        <div key={change.field} className={styles.change}>
          <div className="quiet">{fieldName(change.field)}</div>
          <Values change={change} />
        </div>
      ))}
    </article>
  );
}

function Values({ change: { field, before, after } }: { change: Change }) {
  const t = useText();
  if (before?.includes("\n") || after?.includes("\n")) {
    return (
      <div className="panel">
        <Suspense>
          <TextDiff before={before ?? ""} after={after ?? ""} label={field} />
        </Suspense>
      </div>
    );
  }
  const absent = <span className={styles.absent}>{t("changes.unset")}</span>;
  return (
    <div className={styles.values}>
      {before === null ? absent : <del>{before || '""'}</del>}
      <ArrowRightOutlined aria-label={t("changes.became")} />
      {after === null ? absent : <ins>{after || '""'}</ins>}
    </div>
  );
}
