import { CloseOutlined, PlusOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { ExactText } from "./ExactText";
import styles from "./fields.module.css";
import { useFieldText } from "./fieldText";

interface ListEditorProps {
  items: readonly string[];
  onChange: (items: string[]) => void;
  label: string;
  disabled?: boolean;
  invalid?: boolean;
  id?: string;
}

/** Enter starts the next item, Shift+Enter a new line, and Backspace removes an empty item. */
export function ListEditor({ items, onChange, label, disabled, invalid, id }: ListEditorProps) {
  const t = useFieldText();
  const list = useRef<HTMLDivElement>(null);
  const toFocus = useRef<number>(undefined);

  useEffect(() => {
    if (toFocus.current === undefined) return;
    const row = list.current?.children[toFocus.current];
    (row?.querySelector<HTMLElement>("textarea, [contenteditable]") ?? (row as HTMLElement | undefined))?.focus();
    toFocus.current = undefined;
  }, [items.length]);

  function insert(at: number) {
    toFocus.current = at;
    onChange(items.toSpliced(at, 0, ""));
  }

  function remove(at: number) {
    toFocus.current = Math.max(at - 1, 0);
    onChange(items.toSpliced(at, 1));
  }

  function press(event: KeyboardEvent, at: number) {
    if (event.nativeEvent.isComposing || event.shiftKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") insert(at + 1);
    else if (event.key === "Backspace" && items[at] === "" && !event.repeat) remove(at);
    else return;
    event.preventDefault();
  }

  return (
    <div ref={list} id={id} role="group" aria-label={label} className={styles.list}>
      {items.map((item, at) => (
        <div key={at} className={styles.item}>
          <ExactText
            label={t("item", { label, number: at + 1 })}
            value={item}
            disabled={disabled}
            invalid={invalid}
            onChange={(text) => onChange(items.with(at, text))}
            onKeyDown={(event) => press(event, at)}
          />
          <Button
            type="text"
            aria-label={t("removeItem", { number: at + 1 })}
            icon={<CloseOutlined aria-hidden className="quiet" />}
            disabled={disabled}
            onClick={() => remove(at)}
          />
        </div>
      ))}
      <Button
        type="dashed"
        size="small"
        danger={invalid && !items.length}
        icon={<PlusOutlined aria-hidden />}
        disabled={disabled}
        onClick={() => insert(items.length)}
      >
        {t("addItem")}
      </Button>
    </div>
  );
}
