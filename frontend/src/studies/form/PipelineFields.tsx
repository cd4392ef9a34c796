import { Button, Input, Select } from "antd";
import { useState } from "react";
import { usePipelines, useVersion, type Parameter } from "@/pipelines/queries";
import { useSettled } from "@/templates/useSettled";
import { FormField } from "@/ui/FormField";
import { Loaded } from "@/ui/states";
import type { Editing } from "./checking";
import { Pairs, RowError } from "./controls";
import { newPair, newParameter, type Draft } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function PipelineFields(editing: Editing) {
  const t = useFormText();
  const { draft, change, errorAt } = editing;
  const { trial } = draft;
  const edit = (changes: Partial<Draft["trial"]>) => change({ trial: { ...trial, ...changes } });
  const [search, setSearch] = useState("");
  const offered = usePipelines(useSettled(search), undefined);
  const chosen = usePipelines(trial.pipeline, undefined).data?.items.find(({ name }) => name === trial.pipeline);
  const latest = chosen?.latest.number ?? 0;
  const versions = Array.from({ length: latest }, (_, index) => ({
    value: String(latest - index),
    label: `v${latest - index}`,
  }));
  return (
    <>
      <div className={styles.two}>
        <FormField
          label={t("trial.kinds.pipeline")}
          error={errorAt("trial", "pipeline")}
          help={t("trial.pipelineHelp")}
        >
          <Select
            showSearch={{ filterOption: false, onSearch: setSearch }}
            onOpenChange={() => setSearch("")}
            loading={offered.isPending}
            value={trial.pipeline || undefined}
            onChange={(pipeline) => edit({ pipeline, version: "", arguments: [] })}
            options={offered.data?.items.map(({ name }) => ({ value: name }))}
          />
        </FormField>
        <FormField label={t("trial.version")} error={errorAt("trial", "version")}>
          <Select
            disabled={!chosen}
            value={trial.version}
            onChange={(version) => edit({ version })}
            options={[{ value: "", label: t("trial.latest") }, ...versions]}
          />
        </FormField>
      </div>
      {chosen ? (
        <VersionParameters
          {...editing}
          pipeline={chosen.id}
          version={Math.min(Number(trial.version) || latest, latest)}
        />
      ) : (
        trial.arguments.length > 0 && <Pairs {...editing} list="arguments" />
      )}
    </>
  );
}

/** The start of a parameter's row in the search space, from what the pipeline declares of it. */
function searchedAs({ name, type, integer, minimum, maximum, choices }: Parameter) {
  if (type === "number") return newParameter(name, { type: integer ? "int" : "float", min: minimum, max: maximum });
  if (type === "boolean") return newParameter(name, { type: "choice", values: [true, false] });
  return newParameter(name, choices?.length ? { type: "choice", values: choices } : {});
}

function VersionParameters({
  pipeline,
  version,
  draft,
  change,
  errorAt,
}: Editing & { pipeline: number; version: number }) {
  const t = useFormText();
  const { trial, parameters: space } = draft;

  function fix(name: string, value: string) {
    const others = trial.arguments.filter((pair) => pair.name !== name);
    change({ trial: { ...trial, arguments: value ? [...others, newPair(name, value)] : others } });
  }

  function row(name: string, declared?: Parameter) {
    const isSearched = space.some((each) => each.name === name);
    const error = errorAt("trial", "arguments", name);
    return (
      <div key={name} role="group" aria-label={name} className={styles.fixed}>
        <code className="truncate" title={declared?.label || name}>
          {name}
        </code>
        <Input.TextArea
          aria-label={name}
          aria-invalid={Boolean(error)}
          autoSize={{ maxRows: 6 }}
          spellCheck={false}
          className={styles.mono}
          status={error ? "error" : undefined}
          disabled={isSearched}
          placeholder={isSearched ? t("trial.searched") : (declared?.default ?? undefined)}
          value={isSearched ? "" : (trial.arguments.find((pair) => pair.name === name)?.value ?? "")}
          onChange={({ target }) => fix(name, target.value)}
        />
        <Button
          disabled={isSearched || !declared}
          onClick={() =>
            declared && change({ parameters: [...space.filter((each) => each.name), searchedAs(declared)] })
          }
        >
          {t("trial.search")}
        </Button>
        <RowError error={error} />
      </div>
    );
  }

  return (
    <Loaded query={useVersion(pipeline, version)}>
      {({ parameters }) => (
        <div className={styles.rows}>
          {!parameters.length && <span className="quiet">{t("trial.noParameters")}</span>}
          {parameters.map((declared) => row(declared.name, declared))}
          {trial.arguments
            .filter(({ name }) => !parameters.some((each) => each.name === name))
            .map(({ name }) => row(name))}
        </div>
      )}
    </Loaded>
  );
}
