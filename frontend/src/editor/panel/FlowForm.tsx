import { Select } from "antd";
import { downstreamOf } from "../model/links";
import { withoutLoop } from "../model/tasks";
import { NEW_CONDITION } from "../model/values";
import { graphOf, useEditor } from "../store";
import { useText } from "../text";
import { CountField, Field, Group, SwitchField } from "./Field";
import styles from "./panel.module.css";
import { type FormProps, useTaskChange } from "./taskForm";
import { usePanelText } from "./text";
import { ValueField } from "./ValueField";

const OPERATORS = [
  "equals",
  "not_equals",
  "less",
  "less_or_equal",
  "greater",
  "greater_or_equal",
  "contains",
  "not_contains",
] as const;

export function FlowForm({ task }: FormProps) {
  const t = usePanelText();
  const names = useText();
  const change = useTaskChange(task.id);
  const graph = useEditor(graphOf);
  const later = downstreamOf(graph, task.id);
  const earlier = graph.tasks.filter(({ id }) => !later.has(id) || task.after.includes(id));
  const { condition, loop } = task;
  const type = condition && /^(less|greater)/.test(condition.operator) ? "number" : "text";
  return (
    <>
      <Group>
        <Field field="after" label={names("fields.after")} help={t("afterHelp")}>
          {({ id, status }) => (
            <Select<string[]>
              {...{ id, status }}
              mode="multiple"
              className={styles.wide}
              showSearch={{ optionFilterProp: "label" }}
              placeholder={t("afterNone")}
              maxTagCount={12}
              options={earlier.map(({ id, name }) => ({ value: id, label: name }))}
              value={task.after}
              onChange={(after) => change({ after })}
            />
          )}
        </Field>
      </Group>
      <Group>
        <SwitchField
          field="condition"
          label={names("fields.condition")}
          help={t("conditionHelp")}
          on={!!condition}
          onChange={(on) => change({ condition: on ? NEW_CONDITION : null })}
        />
        {condition && (
          <>
            <ValueField
              task={task}
              field="condition.left"
              label={names("fields.condition_left")}
              argument={{ name: "value", type }}
            />
            <Field field="condition.operator" label={names("fields.condition_operator")}>
              {({ id }) => (
                <Select
                  id={id}
                  className={styles.wide}
                  options={OPERATORS.map((value) => ({ value, label: t(`operators.${value}`) }))}
                  value={condition.operator}
                  onChange={(operator) => change({ condition: { ...condition, operator } })}
                />
              )}
            </Field>
            <ValueField
              task={task}
              field="condition.right"
              label={names("fields.condition_right")}
              argument={{ name: type === "number" ? "threshold" : "expected", type }}
            />
          </>
        )}
      </Group>
      <Group>
        <SwitchField
          field="loop"
          label={names("fields.loop")}
          help={t("loopHelp")}
          on={!!loop}
          onChange={(on) =>
            change(on ? { loop: { items: { kind: "text", text: "[]" }, parallelism: null } } : withoutLoop(task))
          }
        />
        {loop && (
          <>
            <ValueField
              task={task}
              field="loop.items"
              label={names("fields.loop_items")}
              argument={{ name: "items", type: "list", default: "[]" }}
            />
            <CountField
              field="loop.parallelism"
              label={names("fields.loop_parallelism")}
              placeholder={t("noLimit")}
              value={loop.parallelism}
              onChange={(parallelism) => change({ loop: { ...loop, parallelism } }, "loop.parallelism")}
            />
          </>
        )}
      </Group>
      <Group>
        <SwitchField
          field="skip"
          label={names("fields.skip")}
          help={t("skipHelp")}
          on={task.skip}
          onChange={(skip) => change({ skip })}
        />
      </Group>
    </>
  );
}
