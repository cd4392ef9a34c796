import { Checkbox } from "antd";
import { runsProgram } from "@/templates/spec";
import type { Task } from "../model/types";
import { useText } from "../text";
import { AddButton, Complaints, CountField, Group, RemoveButton, SwitchField, TextField, useProblems } from "./Field";
import styles from "./panel.module.css";
import { ResourcesForm } from "./ResourcesForm";
import { type FormProps, useTaskChange } from "./taskForm";
import { usePanelText } from "./text";

export function ExecutionForm({ task, spec }: FormProps) {
  const t = usePanelText();
  const names = useText();
  const change = useTaskChange(task.id);
  return (
    <>
      {(runsProgram(spec) || Object.values(task.resources).some(Boolean)) && <ResourcesForm task={task} spec={spec} />}
      <Group title={t("failure")}>
        <div className={styles.row}>
          <CountField
            field="retries"
            label={names("fields.retries")}
            placeholder="0"
            value={task.retries || null}
            onChange={(retries) => change({ retries: retries ?? 0 }, "retries")}
          />
          <CountField
            field="timeout_seconds"
            label={t("timeout")}
            placeholder={t("noLimit")}
            suffix={<span className="quiet">{t("seconds")}</span>}
            value={task.timeout_seconds}
            onChange={(timeout_seconds) => change({ timeout_seconds }, "timeout")}
          />
        </div>
      </Group>
      <Group>
        <SwitchField
          field="cache"
          label={names("fields.cache")}
          help={t("cacheHelp")}
          on={task.cache}
          onChange={(cache) => change({ cache })}
        />
      </Group>
      {(runsProgram(spec) || task.mounts.length > 0) && <Mounts task={task} />}
    </>
  );
}

function Mounts({ task: { id, mounts } }: { task: Task }) {
  const t = usePanelText();
  const change = useTaskChange(id);
  const problems = useProblems((field) => field === "mounts");
  return (
    <Group title={useText()("fields.mounts")} help={t("mounts.help")}>
      {mounts.map((mount, index) => {
        const remove = () => change({ mounts: mounts.toSpliced(index, 1) });
        const text = (key: "claim" | "path" | "sub_path") => ({
          field: `mounts.${index}.${key}`,
          label: t(`mounts.${key}`),
          value: mount[key] ?? "",
          onChange: (typed: string) =>
            change({ mounts: mounts.with(index, { ...mount, [key]: typed }) }, `${index} ${key}`),
        });
        return (
          <div key={index} className={styles.card}>
            <TextField {...text("claim")} aside={<RemoveButton label={t("mounts.remove")} onClick={remove} />} />
            <div className={styles.row}>
              <TextField {...text("path")} placeholder="/data" />
              <TextField {...text("sub_path")} />
            </div>
            <Checkbox
              checked={mount.read_only}
              onChange={({ target }) => change({ mounts: mounts.with(index, { ...mount, read_only: target.checked }) })}
            >
              {t("mounts.readOnly")}
            </Checkbox>
          </div>
        );
      })}
      <Complaints problems={problems} />
      <AddButton
        label={t("mounts.add")}
        onClick={() => change({ mounts: [...mounts, { claim: "", path: "", sub_path: "", read_only: false }] })}
      />
    </Group>
  );
}
