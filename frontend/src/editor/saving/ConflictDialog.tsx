import { DownOutlined, RightOutlined } from "@ant-design/icons";
import { Button, Modal } from "antd";
import { type ReactNode, useState } from "react";
import { Initial } from "@/ui/Initial";
import { Time } from "@/ui/time";
import { useCatalog } from "../catalog";
import { differences } from "../model/difference";
import { completeGraph } from "../model/reading";
import { tasksById } from "../model/tasks";
import type { Graph, TemplateRef, Value, Version } from "../model/types";
import { useFieldName } from "../naming";
import styles from "./saving.module.css";
import { useSavingText } from "./text";

interface ConflictDialogProps {
  title: string;
  explanation: string;
  theirs: Version;
  mine: Graph;
  /** Without it, one of the buttons must be chosen. */
  onClose?: () => void;
  children: ReactNode;
}

/** Sets the user's work against a version that was saved in the meantime. */
export function ConflictDialog({ title, explanation, theirs, mine, onClose, children }: ConflictDialogProps) {
  const t = useSavingText();
  const [comparing, setComparing] = useState(false);
  return (
    <Modal
      open
      title={title}
      width={comparing ? 860 : 560}
      closable={!!onClose}
      keyboard={!!onClose}
      mask={{ closable: false }}
      onCancel={onClose}
      footer={children}
    >
      <div className={styles.theirs}>
        <Initial name={theirs.author ?? "?"} />
        <div>
          <strong>
            {t("conflict.savedBy", { author: theirs.author ?? t("conflict.someone"), version: theirs.number })}
          </strong>{" "}
          <span className="quiet">
            <Time at={theirs.created_at} />
          </span>
          {theirs.note && <p>{theirs.note}</p>}
        </div>
      </div>
      <p>{explanation}</p>
      {theirs.graph ? (
        <Button
          type="link"
          className={styles.compare}
          icon={comparing ? <DownOutlined aria-hidden /> : <RightOutlined aria-hidden />}
          aria-expanded={comparing}
          onClick={() => setComparing(!comparing)}
        >
          {t("conflict.compare")}
        </Button>
      ) : (
        <p className="quiet">{t("conflict.uploaded")}</p>
      )}
      {comparing && theirs.graph && (
        <Differences theirs={completeGraph(theirs.graph)} number={theirs.number} mine={mine} />
      )}
    </Modal>
  );
}

function Differences({ theirs, number, mine }: { theirs: Graph; number: number; mine: Graph }) {
  const t = useSavingText();
  const fieldName = useFieldName();
  const { specOf } = useCatalog();
  const rows = differences(theirs, mine);
  if (!rows.length) return <p className="quiet">{t("conflict.onlyLayout")}</p>;

  function describe(field: string, held: unknown, graph: Graph): string {
    const nameOf = (id: string) => tasksById(graph).get(id)?.name ?? id;
    if (!field) return t(held ? "conflict.present" : "conflict.absent");
    if (held == null) return "–";
    if (typeof held === "boolean") return t(held ? "conflict.on" : "conflict.off");
    if (typeof held !== "object") return String(held);
    if (field === "after") return (held as string[]).map(nameOf).join(", ") || "–";
    if (field === "template") return `v${(held as TemplateRef).version}`;
    if (Array.isArray(held)) return held.map((each) => JSON.stringify(each)).join("\n") || "–";
    const value = held as Value;
    if (value.kind === "output") return `${nameOf(value.task)} › ${value.output}`;
    if (value.kind === "parameter") return t("conflict.parameter", { name: value.name });
    return value.kind === "item" ? t("conflict.item") : value.kind === "file" ? value.path : value.text;
  }

  return (
    <div className={styles.differences} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>{t("conflict.what")}</th>
            <th>{t("conflict.theirs", { version: number })}</th>
            <th>{t("conflict.mine")}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ task, field, ...sides }) => (
            <tr key={`${task?.id} ${field}`}>
              <th scope="row">
                {task?.name ?? t("conflict.pipeline")}
                <div className="quiet">{task ? fieldName(field, specOf(task.template)) : field}</div>
              </th>
              <td className="mono">{describe(field, sides.theirs, theirs)}</td>
              <td className="mono">{describe(field, sides.mine, mine)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
