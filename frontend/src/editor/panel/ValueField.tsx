import { DownOutlined, RetweetOutlined } from "@ant-design/icons";
import { Button, Dropdown, Select, type SelectProps } from "antd";
import { useRef, useState } from "react";
import { PathPicker } from "@/files/PathPicker";
import { ArgumentField } from "@/templates/ArgumentField";
import { problemWith } from "@/templates/values";
import { useCatalog } from "../catalog";
import { downstreamOf } from "../model/links";
import { addParameter, newParameter } from "../model/parameters";
import { changeTask, tasksById } from "../model/tasks";
import type { Argument, Graph, Task, Value } from "../model/types";
import { valueAt, withValue } from "../model/values";
import { graphOf, useEditor } from "../store";
import { type Control, Field } from "./Field";
import styles from "./panel.module.css";
import { usePanelText } from "./text";

interface ValueFieldProps {
  task: Task;
  field: string;
  /** What the value must be. For an input, a path. */
  argument: Argument;
  /** In place of the argument's, which a parameter made from the field would take into the run form. */
  label?: string;
  isImage?: boolean;
}

/** A field whose value is typed in, or comes from a parameter, another task, the loop or the workspace. */
export function ValueField({
  task,
  field,
  argument,
  isImage,
  label = argument.label || argument.name,
}: ValueFieldProps) {
  const t = usePanelText();
  const edit = useEditor((state) => state.edit);
  const readOnly = useEditor((state) => state.readOnly);
  const value = valueAt(task, field);
  const isInput = field.startsWith("inputs.");
  // A source that needs a further choice changes nothing until that choice is made.
  const [picking, setPicking] = useState<"parameter" | "output">();
  const lastConstant = useRef<Value>(undefined);
  const kind = picking ?? value?.kind ?? (isInput ? "output" : "text");
  const text = value?.kind === "text" ? value.text : undefined;

  const put = (graph: Graph, next: Value | undefined) =>
    changeTask(graph, task.id, (now) => withValue(now, field, next));
  function set(next: Value | undefined, typing = false) {
    setPicking(undefined);
    edit((graph) => put(graph, next), typing ? `${task.id} ${field}` : undefined);
  }
  function switchTo(source: Value["kind"]) {
    if (source === kind) return;
    if (value?.kind === "text") lastConstant.current = value;
    if (source === "parameter" || source === "output") setPicking(source);
    else if (source === "text") set(lastConstant.current);
    else set(source === "item" ? { kind: "item" } : { kind: "file", path: "" });
  }
  function makeParameter() {
    setPicking(undefined);
    const given = value?.kind === "file" ? value.path : text;
    edit((graph) => {
      const parameter = newParameter(graph, { ...argument, default: given || argument.default || null });
      return put(addParameter(graph, parameter), { kind: "parameter", name: parameter.name });
    });
  }

  const sources: Value["kind"][] = isInput ? ["output", "file", "parameter"] : ["text", "parameter"];
  if (!isInput && argument.type !== "secret") sources.push("output");
  if (argument.type !== "secret" && field !== "loop.items") sources.push("item");
  const items = sources.map((source) => ({
    key: source,
    label: t(`source.${source}`),
    disabled: source === "item" && !task.loop,
    onClick: () => switchTo(source),
  }));
  const aside = (
    <Dropdown
      trigger={["click"]}
      placement="bottomRight"
      autoFocus
      menu={{ items, selectedKeys: [kind] }}
      disabled={readOnly}
    >
      <Button
        type="text"
        size="small"
        className={styles.source}
        aria-label={t("source.of", { label })}
        data-source={kind}
      >
        {t(`source.${kind}`)} <DownOutlined aria-hidden />
      </Button>
    </Dropdown>
  );

  function control({ id, invalid, status }: Control) {
    const choosing = { id, status, autoFocus: !!picking, defaultOpen: !!picking, onBlur: () => setPicking(undefined) };
    switch (kind) {
      case "text":
        return (
          <ArgumentField
            {...{ id, invalid, isImage }}
            argument={{ ...argument, label }}
            disabled={readOnly}
            value={text}
            onChange={(typed) => set(typed === undefined ? undefined : { kind: "text", text: typed }, true)}
          />
        );
      case "file":
        return (
          <PathPicker
            id={id}
            disabled={readOnly}
            value={value?.kind === "file" ? value.path : ""}
            onChange={(path) => set({ kind: "file", path: path ?? "" }, true)}
          />
        );
      case "item":
        return (
          <div className={styles.item}>
            <RetweetOutlined aria-hidden /> {t("source.itemHelp")}
          </div>
        );
      case "parameter":
        return <ParameterSelect {...choosing} chosen={value} onChoose={set} onNew={makeParameter} />;
      case "output":
        return (
          <OutputSelect
            {...choosing}
            chosen={value}
            onChoose={set}
            reader={task.id}
            gives={isInput ? "file" : "value"}
          />
        );
    }
  }

  const complaint = kind === "text" && text && !task.skip ? problemWith(argument, text) : undefined;
  return (
    <Field
      {...{ field, label, aside, complaint }}
      help={argument.help}
      required={argument.required}
      children={control}
    />
  );
}

interface ChoiceProps extends Pick<SelectProps, "id" | "status" | "autoFocus" | "defaultOpen" | "onBlur"> {
  chosen: Value | undefined;
  onChoose: (value: Value | undefined) => void;
}

/** No parameter can have this name. */
const NEW = "+";

function ParameterSelect({ chosen, onChoose, onNew, ...select }: ChoiceProps & { onNew: () => void }) {
  const t = usePanelText();
  const parameters = useEditor((state) => graphOf(state).parameters);
  const options = parameters.map(({ name }) => ({ value: name, label: name }));
  return (
    <Select<string>
      {...select}
      className={styles.wide}
      showSearch
      placeholder={t("source.chooseParameter")}
      options={[...options, { value: NEW, label: t("source.newParameter") }]}
      value={chosen?.kind === "parameter" ? chosen.name : undefined}
      onChange={(name) => (name === NEW ? onNew() : onChoose({ kind: "parameter", name }))}
    />
  );
}

function OutputSelect({ chosen, onChoose, reader, gives, ...select }: ChoiceProps & { reader: string; gives: string }) {
  const t = usePanelText();
  const { specOf } = useCatalog();
  const graph = useEditor(graphOf);
  const later = downstreamOf(graph, reader);
  const options = graph.tasks
    .filter(({ id }) => !later.has(id))
    .flatMap((task) =>
      (specOf(task.template)?.outputs ?? [])
        .filter(({ kind = "file" }) => gives === "file" || kind === gives)
        .map(({ name, label }) => ({
          value: JSON.stringify([task.id, name]),
          label: `${task.name} › ${label || name}`,
        })),
    );
  const wire = chosen?.kind === "output" ? chosen : undefined;
  return (
    <Select<string>
      {...select}
      className={styles.wide}
      showSearch={{ optionFilterProp: "label" }}
      allowClear
      placeholder={t("source.chooseOutput")}
      notFoundContent={t(gives === "file" ? "source.noFiles" : "source.noValues")}
      options={options}
      value={wire && JSON.stringify([wire.task, wire.output])}
      labelRender={({ label }) => label ?? `${tasksById(graph).get(wire?.task ?? "")?.name ?? "?"} › ${wire?.output}`}
      onChange={(choice: string | undefined) => {
        if (choice === undefined) return onChoose(undefined);
        const [task, output] = JSON.parse(choice) as [string, string];
        onChoose({ kind: "output", task, output });
      }}
    />
  );
}
