import { InputNumber } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { formatDuration } from "@/ui/format";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { SecondsInput } from "@/ui/SecondsInput";
import type { StudySummary } from "./model";
import { useExtend } from "./queries";
import styles from "./studies.module.css";
import { useText } from "./text";

const FIELDS = ["trials", "seconds", "failures", "parallelism"] as const;

export function ExtendDialog({ study, onClose }: { study: StudySummary; onClose: () => void }) {
  const t = useText();
  const extend = useExtend(study.id);
  const { budget, counts, parallelism } = study;
  const present = { ...budget, parallelism };
  const usedUp = budget.trials !== null && counts.total >= budget.trials;
  const [wanted, setWanted] = useState({
    ...present,
    trials: usedUp ? counts.total + Math.ceil(counts.total / 2) : budget.trials,
  });
  const changed = FIELDS.filter((field) => wanted[field] !== null && wanted[field] !== present[field]);

  function set(field: (typeof FIELDS)[number], value: number | null) {
    setWanted({ ...wanted, [field]: value });
    extend.reset();
  }

  const counted = (field: "trials" | "failures" | "parallelism", help?: string) => (
    <FormField label={t(`budget.${field}`)} error={fieldError(extend.error, field)} help={help}>
      <InputNumber
        autoFocus={field === "trials"}
        style={{ width: "100%" }}
        precision={0}
        placeholder={present[field]?.toString() ?? t("budget.unlimited")}
        value={wanted[field]}
        onChange={(value) => set(field, value)}
      />
    </FormField>
  );
  return (
    <FormDialog
      width={500}
      title={t("extend.title", { name: study.name })}
      okText={t("actions.extend")}
      request={extend}
      fields={FIELDS}
      incomplete={!changed.length}
      onSubmit={() =>
        extend.mutate(Object.fromEntries(changed.map((field) => [field, wanted[field]])), { onSuccess: onClose })
      }
      onClose={onClose}
    >
      <p className="quiet">{t("extend.help")}</p>
      <div className={styles.pair}>
        {counted("trials", t("extend.soFar", { amount: counts.total }))}
        <FormField
          label={t("budget.seconds")}
          error={fieldError(extend.error, "seconds")}
          help={t("extend.soFar", { amount: formatDuration(study.elapsed_seconds * 1000) })}
        >
          <SecondsInput
            placeholder={t("budget.unlimited")}
            value={wanted.seconds}
            onChange={(value) => set("seconds", value)}
          />
        </FormField>
        {counted("failures", t("extend.soFar", { amount: counts.failed }))}
        {counted("parallelism")}
      </div>
    </FormDialog>
  );
}
