import { ConfigProvider } from "antd";
import { useState } from "react";
import { ExactText } from "@/templates/ExactText";
import { addParameter, newParameter } from "../model/parameters";
import type { Graph } from "../model/types";
import { graphOf, useEditor } from "../store";
import { useText } from "../text";
import { AddButton, CountField, Field, Group, RemoveButton, TextField } from "./Field";
import styles from "./panel.module.css";
import { ParameterCard } from "./ParameterCard";
import { usePanelText } from "./text";

export function PipelinePanel() {
  const t = usePanelText();
  const names = useText();
  const edit = useEditor((state) => state.edit);
  const readOnly = useEditor((state) => state.readOnly);
  const parameters = useEditor((state) => graphOf(state).parameters);
  const environment = useEditor((state) => graphOf(state).environment);
  const parallelism = useEditor((state) => graphOf(state).parallelism);
  const [added, setAdded] = useState<string>();
  const change = (part: Partial<Graph>, typing?: string) => edit((graph) => ({ ...graph, ...part }), typing);

  function add(graph: Graph) {
    const parameter = newParameter(graph);
    setAdded(parameter.name);
    return addParameter(graph, parameter);
  }

  return (
    <ConfigProvider componentDisabled={readOnly}>
      <header className={styles.plainHeader}>
        <h2>{t("pipeline.title")}</h2>
        <p className={styles.help}>{t("pipeline.help")}</p>
      </header>
      <div className={styles.body}>
        <Group title={names("fields.parameters")} help={t("pipeline.parametersHelp")}>
          {parameters.map((parameter, index) => (
            // Not by name, which changes as it is typed. With the count, no card inherits a removed one's state.
            <ParameterCard
              key={`${index} ${parameters.length}`}
              {...{ parameter, index }}
              fresh={parameter.name === added}
            />
          ))}
          <AddButton label={t("pipeline.addParameter")} onClick={() => edit(add)} />
        </Group>
        <Group title={names("fields.environment")} help={t("pipeline.environmentHelp")}>
          {environment.map((variable, index) => {
            const at = `environment.${index}`;
            const set = (key: keyof typeof variable) => (typed: string) =>
              change({ environment: environment.with(index, { ...variable, [key]: typed }) }, `${at}.${key}`);
            const remove = () => change({ environment: environment.toSpliced(index, 1) });
            return (
              <div key={index} className={styles.row}>
                <TextField
                  field={`${at}.name`}
                  label={t("pipeline.variable")}
                  value={variable.name}
                  onChange={set("name")}
                />
                <Field
                  field={`${at}.value`}
                  label={t("pipeline.value")}
                  aside={<RemoveButton label={t("remove", { name: variable.name })} onClick={remove} />}
                >
                  {({ id, invalid }) => (
                    <ExactText
                      {...{ id, invalid }}
                      label={t("pipeline.value")}
                      disabled={readOnly}
                      value={variable.value}
                      onChange={set("value")}
                    />
                  )}
                </Field>
              </div>
            );
          })}
          <AddButton
            label={t("pipeline.addVariable")}
            onClick={() => change({ environment: [...environment, { name: "", value: "" }] })}
          />
        </Group>
        <Group>
          <CountField
            field="parallelism"
            label={names("fields.parallelism")}
            help={t("pipeline.parallelismHelp")}
            placeholder={t("noLimit")}
            value={parallelism}
            onChange={(count) => change({ parallelism: count }, "parallelism")}
          />
        </Group>
      </div>
    </ConfigProvider>
  );
}
