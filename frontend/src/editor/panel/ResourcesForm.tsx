import { AutoComplete } from "antd";
import { useGangText } from "@/gangs/text";
import { ACCELERATORS } from "@/ui/accelerators";
import type { Task } from "../model/types";
import { useText } from "../text";
import { Field, Group, TextField } from "./Field";
import styles from "./panel.module.css";
import { type FormProps, useTaskChange } from "./taskForm";
import { usePanelText } from "./text";

export function ResourcesForm({ task, spec }: Pick<FormProps, "task" | "spec">) {
  const t = usePanelText();
  const [names, gangs] = [useText(), useGangText()];
  const change = useTaskChange(task.id);
  const { resources } = task;
  const bound = (name: keyof Task["resources"]) => ({
    field: `resources.${name}`,
    label: names(`fields.resources_${name}`),
    value: resources[name] ?? "",
    onChange: (typed: string) => change({ resources: { ...resources, [name]: typed || null } }, name),
  });
  const count = resources.gpu || spec?.resources?.gpu || "0";
  const described = resources.accelerator || resources.accelerator_model || resources.accelerator_memory;
  const { value, onChange, ...kind } = bound("accelerator");
  return (
    <Group title={spec?.gang ? gangs("each") : t("resources")} help={t("resourcesHelp")}>
      <div className={styles.row}>
        {(["cpu", "memory", "gpu"] as const).map((name) => (
          <TextField key={name} {...bound(name)} placeholder={spec?.resources?.[name] ?? undefined} />
        ))}
      </div>
      {(count.trim() !== "0" || described) && (
        <>
          <div className={styles.row}>
            <TextField {...bound("accelerator_model")} placeholder={t("anyModel")} />
            <TextField {...bound("accelerator_memory")} placeholder={t("allMemory")} />
          </div>
          <Field {...kind} help={t("acceleratorHelp")}>
            {({ id, status }) => (
              <AutoComplete
                {...{ id, status, value, onChange }}
                style={{ width: "100%" }}
                placeholder="nvidia.com/gpu"
                options={ACCELERATORS}
              />
            )}
          </Field>
        </>
      )}
    </Group>
  );
}
