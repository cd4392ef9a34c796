import { Alert, Form, Select } from "antd";
import { useId } from "react";
import type { Schemas } from "@/api/client";
import { runTitle } from "@/ui/format";
import { PhaseIcon } from "@/ui/Phase";
import { Time } from "@/ui/time";
import styles from "./forms.module.css";
import type { Part } from "./RunDialog";
import { useText } from "./text";

interface SourceRunFieldProps {
  part: Part;
  sources: Schemas["SourceRuns"];
  value: string | undefined;
  onChange: (run: string) => void;
}

/** The earlier run that stands in for the tasks which a partial run leaves out. */
export function SourceRunField({ part, sources: { needed, items }, value, onChange }: SourceRunFieldProps) {
  const t = useText();
  const id = useId();
  const outputs = (
    <span className={styles.outputs}>
      {needed.map((output) => (
        <code key={output}>{output}</code>
      ))}
    </span>
  );
  const options = items.map((run) => ({
    value: run.id,
    label: (
      <span className={styles.runOption}>
        <PhaseIcon phase={run.phase} />
        <span className="truncate">{runTitle(run)}</span>
        <span className="quiet">
          {run.version !== null && `v${run.version} · `}
          <Time at={run.created_at} />
        </span>
      </span>
    ),
  }));
  return (
    <>
      <p className="quiet">
        {t(`run.explain.${part.mode}`)} {!needed.length && t("run.needsNothing")}
      </p>
      {needed.length > 0 && !items.length && (
        <Alert showIcon type="warning" title={t("run.noSource")} description={outputs} />
      )}
      {needed.length > 0 && items.length > 0 && (
        <Form.Item label={t("run.source")} htmlFor={id} extra={outputs}>
          <Select id={id} value={value} onChange={onChange} options={options} />
        </Form.Item>
      )}
    </>
  );
}
