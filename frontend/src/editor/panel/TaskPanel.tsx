import { BugOutlined, DeleteOutlined, StepForwardOutlined } from "@ant-design/icons";
import { Badge, Button, ConfigProvider, Input, Tabs, Tooltip } from "antd";
import { useState } from "react";
import { runsProgram } from "@/templates/spec";
import { TemplateIcon } from "@/templates/TemplateIcon";
import { DebugButton } from "@/terminal/DebugButton";
import { severityOf } from "../canvas/TaskNode";
import { useCatalog } from "../catalog";
import { useCommands } from "../commands";
import type { Task } from "../model/types";
import { splitField } from "../model/values";
import type { RunPart } from "../saving/Actions";
import { graphOf, useEditor, useEditorStore } from "../store";
import { useText } from "../text";
import { ArgumentsForm } from "./ArgumentsForm";
import { ExecutionForm } from "./ExecutionForm";
import { Complaints, useProblems } from "./Field";
import { FlowForm } from "./FlowForm";
import styles from "./panel.module.css";
import { useTaskChange } from "./taskForm";
import { usePanelText } from "./text";
import { VersionPicker } from "./VersionPicker";

const TABS = [
  { key: "arguments", Form: ArgumentsForm, sections: ["inputs", "arguments"] },
  { key: "flow", Form: FlowForm, sections: ["after", "condition", "loop", "skip"] },
  { key: "execution", Form: ExecutionForm, sections: ["resources", "mounts", "retries", "timeout_seconds", "cache"] },
] as const;

const tabOf = (field: string) => TABS.find(({ sections }) => sections.some((each) => each === splitField(field)[0]));

/** The tab stays as it is from one task to the next, so that the same setting is quickly compared. */
export function TaskPanel({ task, onRun }: { task: Task; onRun: (part: RunPart) => void }) {
  const t = usePanelText();
  const names = useText();
  const commands = useCommands();
  const store = useEditorStore();
  const change = useTaskChange(task.id);
  const spec = useCatalog().specOf(task.template);
  const readOnly = useEditor((state) => state.readOnly);
  const sought = useEditor((state) => state.sought);
  const problems = useProblems(() => true);
  const [chosen, setChosen] = useState<{ key: string; despite: typeof sought }>({ key: "arguments", despite: null });
  const soughtTab = sought && sought !== chosen.despite ? tabOf(sought.field) : undefined;
  const tab = soughtTab ?? TABS.find(({ key }) => key === chosen.key) ?? TABS[0];

  function shellRequest() {
    const state = store.getState();
    return { task: task.id, pipeline: state.pipeline?.id, graph: graphOf(state) };
  }

  const items = TABS.map((each) => {
    const severity = severityOf(problems.filter(({ field }) => tabOf(field) === each));
    const label = (
      <>
        {t(`tabs.${each.key}`)} {severity && <Badge status={severity} />}
      </>
    );
    return { key: each.key, label };
  });
  return (
    <>
      <ConfigProvider componentDisabled={readOnly}>
        <header className={styles.header}>
          <div className={styles.identity}>
            <TemplateIcon spec={spec} size={38} />
            <div data-field="name">
              <div data-control>
                <Input
                  variant="borderless"
                  className={styles.name}
                  aria-label={t("taskName")}
                  maxLength={1024}
                  spellCheck={false}
                  value={task.name}
                  onChange={(event) => change({ name: event.target.value }, "name")}
                />
              </div>
              <div className={styles.template}>
                <span className="truncate">{spec?.title || task.template.name}</span>
                <VersionPicker key={task.id} task={task} />
              </div>
            </div>
          </div>
          <Complaints problems={problems.filter(({ field }) => !tabOf(field))} />
          <div className={styles.taskActions}>
            <Button
              size="small"
              icon={<BugOutlined aria-hidden />}
              onClick={() => onRun({ task: task.id, mode: "only" })}
            >
              {names("run.only")}
            </Button>
            <Button
              size="small"
              icon={<StepForwardOutlined aria-hidden />}
              onClick={() => onRun({ task: task.id, mode: "from" })}
            >
              {names("run.from")}
            </Button>
            {runsProgram(spec) && <DebugButton request={shellRequest} />}
            <Tooltip title={t("removeTask")}>
              <Button
                size="small"
                type="text"
                icon={<DeleteOutlined />}
                aria-label={t("removeTask")}
                onClick={commands.remove}
              />
            </Tooltip>
          </div>
        </header>
      </ConfigProvider>
      <Tabs
        size="small"
        className={styles.tabs}
        items={items}
        activeKey={tab.key}
        onChange={(key) => setChosen({ key, despite: sought })}
      />
      <div key={`${task.id} ${tab.key}`} className={styles.body}>
        <ConfigProvider componentDisabled={readOnly}>
          <tab.Form task={task} spec={spec} />
        </ConfigProvider>
      </div>
    </>
  );
}
