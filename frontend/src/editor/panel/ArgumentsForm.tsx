import { byGroup } from "@/templates/spec";
import { withValue } from "../model/values";
import { Field, Group, RemoveButton } from "./Field";
import styles from "./panel.module.css";
import { type FormProps, useTaskChange } from "./taskForm";
import { usePanelText } from "./text";
import { ValueField } from "./ValueField";

export function ArgumentsForm({ task, spec }: FormProps) {
  const t = usePanelText();
  const change = useTaskChange(task.id);
  if (!spec) return null;
  const imageArgument = typeof spec.image === "object" ? spec.image.inputValue : undefined;
  const unknown = (["inputs", "arguments"] as const).flatMap((section) =>
    Object.keys(task[section])
      .filter((name) => !spec[section].some((declared) => declared.name === name))
      .map((name) => ({ name, field: `${section}.${name}` })),
  );
  return (
    <>
      {spec.description && <p className={styles.description}>{spec.description}</p>}
      {spec.inputs.length > 0 && (
        <Group title={t("inputs")}>
          {spec.inputs.map(({ name, label, help, optional }) => (
            <ValueField
              key={name}
              task={task}
              field={`inputs.${name}`}
              argument={{ name, label, help, required: !optional, type: "path" }}
            />
          ))}
        </Group>
      )}
      {byGroup(spec.arguments).map(([group, members]) => (
        <Group key={group} title={group || t("tabs.arguments")}>
          {members.map((argument) => (
            <ValueField
              key={argument.name}
              task={task}
              field={`arguments.${argument.name}`}
              argument={argument}
              isImage={argument.name === imageArgument}
            />
          ))}
        </Group>
      ))}
      {unknown.length > 0 && (
        <Group title={t("unknown")}>
          {unknown.map(({ name, field }) => {
            const remove = () => change(withValue(task, field, undefined));
            return (
              <Field
                key={field}
                field={field}
                label={name}
                aside={<RemoveButton label={t("remove", { name })} onClick={remove} />}
              />
            );
          })}
        </Group>
      )}
      {spec.inputs.length + spec.arguments.length === 0 && <p className={styles.description}>{t("noArguments")}</p>}
    </>
  );
}
