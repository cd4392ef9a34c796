import { DeleteOutlined, EditOutlined, PlusOutlined, RobotOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { useCan } from "@/app/session";
import { useReportError } from "@/ui/errors";
import { Section } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Loaded } from "@/ui/states";
import { LabelDialog } from "./LabelDialog";
import styles from "./labelling.module.css";
import { ItemState, LabelName, StateBar, tint } from "./marks";
import { type Label, type Labelling, type Progress, STATES, useProgress, useRemoveLabel, useReopen } from "./queries";
import { useText } from "./text";

interface PanelProps {
  labelling: Labelling;
  progress: Progress;
}

export function ProgressPanels({ labelling }: { labelling: Labelling }) {
  return (
    <Loaded query={useProgress(labelling.name)}>
      {(progress) => (
        <div className={styles.panels}>
          <States {...{ labelling, progress }} />
          <Labels {...{ labelling, progress }} />
          <People progress={progress} />
        </div>
      )}
    </Loaded>
  );
}

/** A number of items, which leads to them. */
function Count({ of, filter }: { of: number | undefined; filter: Record<string, string> }) {
  if (!of) return <span className="quiet">0</span>;
  return <Link to={`?${new URLSearchParams(filter)}`}>{of.toLocaleString()}</Link>;
}

function States({ labelling, progress: { counts } }: PanelProps) {
  const [t, needsRole, reopening, onError] = [useText(), useNeedsRole(), useReopen(labelling.name), useReportError()];
  const reopen = Boolean(counts.skipped) && (
    <Button
      size="small"
      loading={reopening.isPending}
      onClick={() => reopening.mutate(undefined, { onError })}
      {...needsRole}
    >
      {t("reopen")}
    </Button>
  );
  return (
    <Section title={t("progress")} actions={reopen}>
      <div className={styles.total}>
        <strong>{t("done", { done: counts.done.toLocaleString(), total: counts.total.toLocaleString() })}</strong>
        <StateBar counts={counts} />
      </div>
      <table className={styles.tally} aria-label={t("byState")}>
        <tbody>
          {STATES.map((state) => (
            <tr key={state}>
              <th scope="row">
                <ItemState state={state} />
              </th>
              <td>
                <Count of={counts[state]} filter={{ state }} />
              </td>
            </tr>
          ))}
          {Boolean(counts.prelabelled) && (
            <tr>
              <th scope="row" className="quiet">
                <RobotOutlined aria-hidden /> {t("prelabelledCount")}
              </th>
              <td>
                <Count of={counts.prelabelled} filter={{ prelabelled: "1" }} />
              </td>
            </tr>
          )}
        </tbody>
      </table>
    </Section>
  );
}

function Labels({ labelling, progress }: PanelProps) {
  const [t, mayChange, removal, onError] = [
    useText(),
    useCan("developer"),
    useRemoveLabel(labelling.name),
    useReportError(),
  ];
  const [editing, setEditing] = useState<{ label?: Label }>();
  const uses = new Map(progress.labels.map((each) => [each.label, each]));
  const most = Math.max(1, ...progress.labels.map(({ annotations }) => annotations));
  const add = (
    <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing({})} {...useNeedsRole()}>
      {t("label.add")}
    </Button>
  );
  return (
    <Section title={t("labels")} actions={add}>
      <div className={styles.scrolling}>
        {!labelling.labels.length && <p>{t("label.none")}</p>}
        <table className={styles.tally} aria-label={t("labels")} hidden={!labelling.labels.length}>
          <thead>
            <tr>
              <th>{t("label.title")}</th>
              <th>{t("label.key")}</th>
              <th>{t("items.title")}</th>
              {labelling.task !== "classes" && <th>{t(`tasks.${labelling.task}`)}</th>}
              <td />
              {mayChange && <td />}
            </tr>
          </thead>
          <tbody>
            {labelling.labels.map((label) => {
              const { items = 0, annotations = 0 } = uses.get(label.id) ?? {};
              return (
                <tr key={label.id}>
                  <th scope="row">
                    <LabelName label={label} />
                  </th>
                  <td className="quiet mono">{label.key}</td>
                  <td>
                    <Count of={items} filter={{ label: String(label.id) }} />
                  </td>
                  {labelling.task !== "classes" && <td>{annotations.toLocaleString()}</td>}
                  <td>
                    <div aria-hidden className={`${styles.bar} ${styles.share}`} style={tint(label)}>
                      <i style={{ width: `${(100 * annotations) / most}%`, background: "var(--label)" }} />
                    </div>
                  </td>
                  {mayChange && (
                    <td className={styles.tools}>
                      <Button
                        type="text"
                        size="small"
                        icon={<EditOutlined />}
                        aria-label={t("label.edit", { name: label.name })}
                        onClick={() => setEditing({ label })}
                      />
                      <Button
                        type="text"
                        size="small"
                        icon={<DeleteOutlined />}
                        aria-label={t("label.remove", { name: label.name })}
                        title={items ? t("label.inUse") : undefined}
                        disabled={items > 0}
                        onClick={() => removal.mutate(label.id, { onError })}
                      />
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {editing && <LabelDialog labelling={labelling} label={editing.label} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function People({ progress: { people } }: { progress: Progress }) {
  const t = useText();
  return (
    <Section title={t("people.title")}>
      <div className={styles.scrolling}>
        {!people.length && <p>{t("people.none")}</p>}
        <table className={styles.tally} aria-label={t("people.title")} hidden={!people.length}>
          <thead>
            <tr>
              {(["person", "labelled", "returned", "reviewed"] as const).map((key) => (
                <th key={key}>{t(`people.${key}`)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {people.map(({ username: labeller, labelled, returned, reviewed }) => (
              <tr key={labeller}>
                <th scope="row" className="truncate" title={labeller}>
                  {labeller}
                </th>
                <td>
                  <Count of={labelled} filter={{ labeller }} />
                </td>
                <td>
                  <Count of={returned} filter={{ labeller, state: "returned" }} />
                </td>
                <td>{reviewed.toLocaleString()}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
