import { Input, Radio, Select, Switch } from "antd";
import { useState } from "react";
import { PathPicker } from "@/files/PathPicker";
import { ImageInput } from "@/images/ImageInput";
import { SecretSelect } from "@/secrets/SecretSelect";
import { CodeEditor } from "@/ui/CodeEditor";
import { ExactText } from "./ExactText";
import styles from "./fields.module.css";
import { useFieldText } from "./fieldText";
import { ListEditor } from "./ListEditor";
import { choiceLabel } from "./localizing";
import type { Argument } from "./spec";
import { parseList, rangeOf } from "./values";

export interface ArgumentFieldProps {
  argument: Argument;
  /** Undefined stands for the argument's default, which is then shown. */
  value: string | undefined;
  onChange: (value: string | undefined) => void;
  disabled?: boolean;
  invalid?: boolean;
  id?: string;
  /** The template takes its image from this argument. */
  isImage?: boolean;
}

/** The bare control for one argument. Whatever its type, the value is the text that the task will get. */
export function ArgumentField(props: ArgumentFieldProps) {
  const { argument, value, onChange } = props;
  // An emptied field must not fill with its default under the user's fingers. A number or JSON cannot stay empty,
  // so those return to the default when the focus leaves.
  const cannotBeEmpty = argument.type === "number" || argument.type === "json";
  return (
    <div className={styles.field} onBlur={() => value === "" && cannotBeEmpty && onChange(undefined)}>
      <Control {...props} />
    </div>
  );
}

function Control(props: ArgumentFieldProps) {
  const { argument, value, onChange, disabled, invalid, id } = props;
  const text = value ?? argument.default ?? "";
  const label = argument.label || argument.name;
  const type = (typed: string | undefined) => onChange(typed || (argument.default ? "" : undefined));
  const status = invalid ? "error" : undefined;

  switch (argument.type) {
    case "code":
    case "json":
      return (
        <CodeEditor
          {...{ id, label, invalid }}
          language={argument.type === "json" ? "json" : argument.language}
          minLines={argument.type === "json" ? 2 : 5}
          readOnly={disabled}
          value={text}
          onChange={type}
        />
      );
    case "number":
      return (
        <Input
          {...{ id, disabled, status }}
          aria-label={label}
          aria-invalid={invalid}
          autoComplete="off"
          className="numeric"
          placeholder={argument.default ?? undefined}
          suffix={<span className={styles.range}>{rangeOf(argument)}</span>}
          value={text}
          onChange={(event) => type(event.target.value.trim())}
        />
      );
    case "boolean":
      return <BooleanField {...props} label={label} text={text} />;
    case "choice":
      return (
        <Select<string>
          {...{ id, disabled, status }}
          aria-label={label}
          allowClear={!argument.required && argument.default == null}
          showSearch={(argument.choices?.length ?? 0) > 8 && { optionFilterProp: ["label", "value"] }}
          options={[...new Set(argument.choices)].map((value) => ({ value, label: choiceLabel(argument, value) }))}
          style={{ width: "100%" }}
          value={text || undefined}
          onChange={(choice) => onChange(choice)}
        />
      );
    case "list":
      return <ListField {...props} label={label} text={text} />;
    case "path":
      return <PathPicker {...{ id, disabled, invalid }} value={text} onChange={type} />;
    case "secret":
      return <SecretSelect {...{ id, disabled, invalid, onChange }} value={text || undefined} />;
    default:
      if (props.isImage) return <ImageInput {...{ id, disabled, invalid }} value={text} onChange={type} />;
      return <ExactText {...{ id, label, disabled, invalid }} value={text} onChange={type} />;
  }
}

type ShownProps = ArgumentFieldProps & { label: string; text: string };

function BooleanField({ argument, text, label, onChange, disabled, id }: ShownProps) {
  const t = useFieldText();
  if (argument.default != null) {
    const toggle = (checked: boolean) => onChange(String(checked));
    return <Switch {...{ id, disabled }} aria-label={label} checked={text === "true"} onChange={toggle} />;
  }
  // A switch could not tell "off" from "not given".
  const options = [
    { value: "true", label: t("yes") },
    { value: "false", label: t("no") },
    ...(argument.required ? [] : [{ value: "", label: t("notSet") }]),
  ];
  return (
    <Radio.Group
      {...{ id, disabled, options }}
      aria-label={label}
      optionType="button"
      value={text}
      onChange={(event) => onChange((event.target.value as string) || undefined)}
    />
  );
}

function ListField({ argument, text, label, onChange, disabled, invalid, id }: ShownProps) {
  const items = parseList(text || "[]");
  // A value that is no list is shown as it is, to be mended, until the focus leaves.
  const [mending, setMending] = useState(false);
  if (!items || mending) {
    return (
      <div onFocus={() => setMending(true)} onBlur={() => setMending(false)}>
        <CodeEditor
          {...{ id, label, invalid }}
          language="json"
          minLines={1}
          readOnly={disabled}
          value={text}
          onChange={(typed) => onChange(typed || (argument.default ? "" : undefined))}
        />
      </div>
    );
  }
  const change = (next: string[]) => onChange(next.length || argument.default ? JSON.stringify(next) : undefined);
  return <ListEditor {...{ id, label, items, disabled, invalid }} onChange={change} />;
}
