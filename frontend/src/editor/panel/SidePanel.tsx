import { CopyOutlined, DeleteOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { memo, useEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { useCommands } from "../commands";
import { mapTasks } from "../model/tasks";
import type { Task } from "../model/types";
import type { RunPart } from "../saving/Actions";
import { graphOf, useEditor } from "../store";
import { useText } from "../text";
import { FieldOwner, Group, SwitchField } from "./Field";
import styles from "./panel.module.css";
import { PipelinePanel } from "./PipelinePanel";
import { TaskPanel } from "./TaskPanel";
import { usePanelText } from "./text";

const CONTROLS = "input, textarea, button, [contenteditable=true]";

export const SidePanel = memo(function SidePanel({ onRun }: { onRun: (part: RunPart) => void }) {
  const t = usePanelText();
  const panel = useRef<HTMLElement>(null);
  const tasks = useEditor(useShallow((state) => graphOf(state).tasks.filter(({ id }) => state.selection.has(id))));
  const sought = useEditor((state) => state.sought);
  const task = tasks.length === 1 ? tasks[0] : undefined;

  useEffect(() => {
    const field = sought && panel.current?.querySelector(`[data-field="${CSS.escape(sought.field)}"]`);
    field?.scrollIntoView({ block: "nearest" });
    (field?.querySelector("[data-control]") ?? field)?.querySelector<HTMLElement>(CONTROLS)?.focus();
  }, [sought]);

  return (
    <aside ref={panel} className={styles.panel} aria-label={t("title")} data-side-panel>
      <FieldOwner value={task?.id ?? null}>
        {task ? <TaskPanel task={task} onRun={onRun} /> : tasks.length ? <Several tasks={tasks} /> : <PipelinePanel />}
      </FieldOwner>
    </aside>
  );
});

function Several({ tasks }: { tasks: Task[] }) {
  const t = usePanelText();
  const names = useText();
  const commands = useCommands();
  const edit = useEditor((state) => state.edit);
  const readOnly = useEditor((state) => state.readOnly);
  const chosen = new Set(tasks);
  return (
    <>
      <header className={styles.plainHeader}>
        <h2>{t("several", { count: tasks.length })}</h2>
        <p className={`${styles.help} truncate`}>{tasks.map(({ name }) => name).join(", ")}</p>
      </header>
      {!readOnly && (
        <div className={styles.body}>
          <Group>
            {(["cache", "skip"] as const).map((key) => (
              <SwitchField
                key={key}
                field={key}
                label={names(`fields.${key}`)}
                help={t(`${key}Help`)}
                on={tasks.every((task) => task[key])}
                onChange={(on) =>
                  edit((graph) => mapTasks(graph, (task) => (chosen.has(task) ? { ...task, [key]: on } : task)))
                }
              />
            ))}
          </Group>
          <Group>
            <div className={styles.row}>
              <Button icon={<CopyOutlined aria-hidden />} onClick={commands.duplicate}>
                {names("commands.duplicate")}
              </Button>
              <Button danger icon={<DeleteOutlined aria-hidden />} onClick={commands.remove}>
                {names("commands.remove")}
              </Button>
            </div>
          </Group>
        </div>
      )}
    </>
  );
}
