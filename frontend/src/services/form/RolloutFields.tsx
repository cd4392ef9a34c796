import { Checkbox, Radio } from "antd";
import { fieldError } from "@/ui/errors";
import { TextField } from "@/ui/TextField";
import { NumberField } from "./controls";
import type { Editing, Rollout } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";
import USUAL from "./usual.json";

const MODES = ["replace", "canary", "shadow"] as const;
export const ROLLOUT_FIELDS = ["percent", "header", "name", "value", "max_error_percent", "min_requests"];

export function ModeField({ value, onChange }: Editing<Rollout>) {
  const t = useFormText();
  return (
    <Radio.Group
      name="mode"
      aria-label={t("rollout.title")}
      className={styles.modes}
      value={value.mode ?? "replace"}
      onChange={({ target }) => onChange({ ...value, mode: target.value, percent: undefined })}
    >
      {MODES.map((mode) => (
        <Radio key={mode} value={mode}>
          <strong>{t(`rollout.${mode}`)}</strong>
          <small>{t(`rollout.${mode}Help`)}</small>
        </Radio>
      ))}
    </Radio.Group>
  );
}

export function RolloutFields({ value, onChange, refusal }: Editing<Rollout>) {
  const t = useFormText();
  const { mode = "replace", max_error_percent: mostErrors } = value;
  const header = value.header ?? { name: "", value: "" };
  const change = (changes: Rollout) => onChange({ ...value, ...changes });
  return (
    <>
      {mode !== "replace" && (
        <div className={styles.three}>
          <NumberField
            label={t(mode === "canary" ? "rollout.weight" : "rollout.copied")}
            unit="%"
            usual={mode === "shadow" ? 100 : header.name ? 0 : 10}
            error={fieldError(refusal, "percent")}
            value={value.percent}
            onChange={(percent) => change({ percent })}
          />
          {mode === "canary" && (
            <>
              <TextField
                label={t("rollout.header")}
                placeholder={t("example", { example: "x-canary" })}
                error={fieldError(refusal, "header", "name") ?? fieldError(refusal, "header")}
                value={header.name}
                onChange={(name) => change({ header: { ...header, name } })}
              />
              <TextField
                label={t("rollout.headerValue")}
                placeholder={t("example", { example: "yes" })}
                error={fieldError(refusal, "header", "value")}
                value={header.value}
                onChange={(typed) => change({ header: { ...header, value: typed } })}
              />
              <p>{t("rollout.headerHelp")}</p>
            </>
          )}
        </div>
      )}
      {mode !== "shadow" && (
        <div className={`${styles.three} ${styles.guard}`}>
          <Checkbox
            checked={mostErrors !== null}
            onChange={({ target }) => change({ max_error_percent: target.checked ? undefined : null })}
          >
            {t("rollout.guard")}
          </Checkbox>
          {mostErrors !== null && (
            <>
              <NumberField
                label={t("rollout.mostErrors")}
                unit="%"
                usual={USUAL.rollout.max_error_percent}
                error={fieldError(refusal, "max_error_percent")}
                value={mostErrors}
                onChange={(max_error_percent) => change({ max_error_percent })}
              />
              <NumberField
                whole
                label={t("rollout.fewestRequests")}
                usual={USUAL.rollout.min_requests}
                error={fieldError(refusal, "min_requests")}
                value={value.min_requests}
                onChange={(min_requests) => change({ min_requests })}
              />
            </>
          )}
        </div>
      )}
    </>
  );
}
