import { App } from "antd";
import { useEffect, useMemo, useState } from "react";
import { useCan } from "@/app/session";
import { record, redo, undo } from "@/editor/model/history";
import type { Annotation, Label, Labelling, Queue } from "../queries";
import { AnnotationList } from "./AnnotationList";
import type { Bench, Sheet } from "./bench";
import { BoxEditor } from "./BoxEditor";
import { Content } from "./Content";
import { Decisions } from "./Decisions";
import { byPerson, changed, type EditorProps, withClass } from "./editing";
import { ItemLine } from "./ItemLine";
import { KeyHelp } from "./KeyHelp";
import { focusStage, useKeys } from "./keys";
import { LabelPicker } from "./LabelPicker";
import { Passage, type Span } from "./offsets";
import { SpanEditor } from "./SpanEditor";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

interface DeskProps {
  labelling: Labelling;
  queue: Queue;
  bench: Bench;
  sheet: Sheet;
  /** The label of the next box or span, which outlasts the item. */
  active: Label | undefined;
  onActive: (label: Label) => void;
}

/** One item with its editor, its labels and its decisions. */
export function Desk({ labelling, queue, bench, sheet, active, onActive }: DeskProps) {
  const [t, { message }, readOnly] = [useBenchText(), App.useApp(), !useCan("developer")];
  const [{ task, labels, medium, several }, { item }, annotations] = [labelling, sheet, sheet.edits.present];
  const [picked, setPicked] = useState<number>();
  const [cursor, setCursor] = useState<Span>();
  const selected = picked !== undefined && picked < annotations.length ? picked : undefined;
  const passage = useMemo(() => new Passage(task === "spans" ? (item.text ?? "") : ""), [task, item.text]);
  useEffect(focusStage, []);

  function change(to: Annotation[], burst?: string) {
    if (!readOnly) bench.edit((edits) => record(edits, to, burst ? { key: burst, at: Date.now() } : undefined));
  }

  function select(index: number | undefined) {
    setPicked(index);
    if (index !== undefined) setCursor(undefined);
  }

  function mark(span: Span, label = active) {
    if (!label) return;
    const there = annotations.some((each) => each.label === label.id && String(each.span) === String(span));
    if (!there) change([...annotations, byPerson({ label: label.id, span })]);
    setPicked(undefined);
  }

  function choose(label: Label) {
    if (task === "classes") return change(withClass(annotations, label.id, several));
    onActive(label);
    if (cursor) mark(cursor, label);
    else if (selected !== undefined && annotations[selected]?.label !== label.id) {
      change(changed(annotations, selected, { label: label.id }));
    }
  }

  function remove(index: number) {
    change(annotations.toSpliced(index, 1));
    setPicked(undefined);
  }

  function travel(way: typeof undo<Annotation[]>) {
    bench.edit(way);
    setPicked(undefined);
  }

  function submit() {
    if (task === "classes" && !several && annotations.length !== 1)
      void message.info({ key: "one", content: t("chooseOne") });
    else void bench.decide({ verb: "submit", annotations });
  }

  const count = task === "classes" ? 0 : annotations.length;
  const removeSelected = selected !== undefined && (() => remove(selected));
  useKeys({
    "mod+z": ({ shiftKey }) => travel(shiftKey ? redo : undo),
    "mod+y": () => travel(redo),
    "]": count > 0 && (() => select(((selected ?? -1) + 1) % count)),
    "[": count > 0 && (() => select(((selected ?? 0) + count - 1) % count)),
    delete: removeSelected,
    backspace: removeSelected,
    escape: () => (setPicked(undefined), setCursor(undefined)),
  });

  const editor: EditorProps = {
    item,
    annotations,
    readOnly,
    selected,
    active: readOnly ? undefined : active,
    labelOf: ({ label }) => labels.find(({ id }) => id === label),
    onSelect: select,
    onChange: change,
  };
  return (
    <div className={styles.desk}>
      <section className={styles.stage} aria-label={t("item", { number: item.number })}>
        <ItemLine sheet={sheet} />
        {task === "boxes" && <BoxEditor {...editor} />}
        {task === "spans" && <SpanEditor {...editor} {...{ passage, cursor }} onCursor={setCursor} onMark={mark} />}
        {task === "classes" && <Content item={item} medium={medium} />}
        {!readOnly && <Decisions {...{ bench, sheet, queue }} onSubmit={submit} onUndo={() => travel(undo)} />}
      </section>
      <aside className={styles.side}>
        <div className={styles.lists}>
          <LabelPicker {...{ labelling, annotations, active, readOnly }} onChoose={choose} />
          {task !== "classes" && <AnnotationList {...editor} task={task} passage={passage} onRemove={remove} />}
        </div>
        {!readOnly && <KeyHelp labelling={labelling} />}
      </aside>
    </div>
  );
}
