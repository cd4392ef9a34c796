import { Select } from "antd";
import { FormField } from "@/ui/FormField";
import { SecondsInput } from "@/ui/SecondsInput";
import { TextField } from "@/ui/TextField";
import { useSamplerName, useText } from "../text";
import type { Editing } from "./checking";
import { Part } from "./controls";
import { LEARNING, PRUNERS, SAMPLERS } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function SearchFields({ draft: { sampler, pruner }, change, errorAt }: Editing) {
  const [t, words, samplerName] = [useFormText(), useText(), useSamplerName()];
  const sampling = SAMPLERS.find((name) => name === sampler.name);
  const pruning = (["median", "hyperband"] as const).find((name) => name === pruner.name);
  const ofSampler = (field: "seed" | "startupTrials") => (
    <TextField
      label={t(`sampler.${field}`)}
      placeholder={t(field === "seed" ? "sampler.anySeed" : "usual")}
      error={errorAt("sampler", field)}
      value={sampler[field]}
      onChange={(text) => change({ sampler: { ...sampler, [field]: text } })}
    />
  );
  return (
    <Part title={t("method")}>
      <div className={styles.method}>
        <FormField
          label={words("sampler.title")}
          error={errorAt("sampler", "name")}
          help={sampling && t(`sampler.help.${sampling}`)}
        >
          <Select
            value={sampler.name}
            onChange={(name) => change({ sampler: { ...sampler, name } })}
            options={SAMPLERS.map((value) => ({ value, label: samplerName(value) }))}
          />
        </FormField>
        {ofSampler("seed")}
        {LEARNING.includes(sampler.name) && ofSampler("startupTrials")}
      </div>
      <div className={styles.method}>
        <FormField
          label={t("pruner.title")}
          error={errorAt("pruner", "name")}
          help={t(`pruner.help.${pruning ?? "none"}`)}
        >
          <Select
            value={pruner.name}
            onChange={(name) => change({ pruner: { ...pruner, name } })}
            options={[
              { value: "", label: t("none") },
              { value: "median", label: t("pruner.median") },
              { value: "hyperband", label: "Hyperband" },
            ]}
          />
        </FormField>
        {(pruning ? PRUNERS[pruning] : []).map((field) => (
          <TextField
            key={field}
            label={t(`pruner.${field}`)}
            placeholder={t("usual")}
            error={errorAt("pruner", field)}
            value={pruner[field]}
            onChange={(text) => change({ pruner: { ...pruner, [field]: text } })}
          />
        ))}
      </div>
    </Part>
  );
}

export function BudgetFields({ draft: { budget, parallelism }, change, errorAt }: Editing) {
  const [t, words] = [useFormText(), useText()];
  const counted = (field: "trials" | "failures") => (
    <TextField
      label={words(`budget.${field}`)}
      placeholder={field === "trials" ? words("budget.unlimited") : t("usual")}
      error={errorAt("budget", field)}
      value={budget[field]}
      onChange={(text) => change({ budget: { ...budget, [field]: text } })}
    />
  );
  return (
    <Part title={t("budget")}>
      <div className={styles.four}>
        {counted("trials")}
        <FormField label={words("budget.seconds")} error={errorAt("budget", "seconds")}>
          <SecondsInput
            placeholder={words("budget.unlimited")}
            value={budget.seconds}
            onChange={(seconds) => change({ budget: { ...budget, seconds } })}
          />
        </FormField>
        {counted("failures")}
        <TextField
          label={words("budget.parallelism")}
          placeholder="1"
          error={errorAt("parallelism")}
          value={parallelism}
          onChange={(parallelism) => change({ parallelism })}
        />
      </div>
    </Part>
  );
}
