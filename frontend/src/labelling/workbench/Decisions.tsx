import { Button, Input, type InputRef } from "antd";
import { useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { MODIFIER } from "@/ui/keyboard";
import type { Queue } from "../queries";
import { type Bench, isEdited, type Sheet } from "./bench";
import { Key } from "./KeyHelp";
import { useKeys } from "./keys";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

interface DecisionsProps {
  bench: Bench;
  sheet: Sheet;
  queue: Queue;
  onSubmit: () => void;
  onUndo: () => void;
}

export function Decisions({ bench, sheet, queue, onSubmit, onUndo }: DecisionsProps) {
  const t = useBenchText();
  const [returning, setReturning] = useState(false);
  // Past an item that is already decided, one only goes on.
  const onward = sheet.hold === "loose" ? "next" : queue === "label" && "skip";
  const goOn = () => void (onward === "next" ? bench.forward() : bench.decide({ verb: "skip" }));
  const sendBack = queue === "review" && (() => setReturning(true));
  const accept = isEdited(sheet) ? "correct" : "accept";
  useKeys({ enter: (event) => (event.shiftKey && sendBack ? sendBack() : onSubmit()), ".": onward && goOn });
  return (
    <footer className={styles.decisions}>
      <BackButton bench={bench} />
      <Button type="text" disabled={!sheet.edits.past.length} onClick={onUndo}>
        {t("undo")} <Key>{MODIFIER} Z</Key>
      </Button>
      <span className={styles.gap} />
      {onward && (
        <Button onClick={goOn}>
          {t(onward)} <Key>.</Key>
        </Button>
      )}
      {sendBack && (
        <Button onClick={sendBack}>
          {t("sendBack")} <Key>Shift Enter</Key>
        </Button>
      )}
      <Button type="primary" onClick={onSubmit}>
        {t(queue === "label" ? "submit" : accept)} <Key>Enter</Key>
      </Button>
      {returning && (
        <ReturnDialog
          onReturn={(comment) => void bench.decide({ verb: "return", comment })}
          onClose={() => setReturning(false)}
        />
      )}
    </footer>
  );
}

export function BackButton({ bench }: { bench: Bench }) {
  const disabled = useStore(bench.store, ({ at, atBeginning }) => at === 0 && atBeginning);
  useKeys({ ",": !disabled && (() => void bench.back()) });
  return (
    <Button disabled={disabled} onClick={() => void bench.back()}>
      {useBenchText()("back")} <Key>,</Key>
    </Button>
  );
}

const AT_ONCE = { isPending: false, error: null };

function ReturnDialog({ onReturn, onClose }: { onReturn: (comment: string) => void; onClose: () => void }) {
  const t = useBenchText();
  const [comment, setComment] = useState("");
  const field = useRef<InputRef>(null);
  // Without animations `autoFocus` comes before the dialog is in the page, and the comment's keys would label the item.
  useEffect(() => field.current?.focus(), []);
  return (
    <FormDialog
      title={t("sendBack")}
      okText={t("sendBack")}
      request={AT_ONCE}
      fields={[]}
      incomplete={!comment.trim()}
      onSubmit={() => onReturn(comment.trim())}
      onClose={onClose}
    >
      <FormField label={t("comment")} help={t("commentHelp")}>
        <Input
          ref={field}
          autoFocus
          autoComplete="off"
          maxLength={10_000}
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
      </FormField>
    </FormDialog>
  );
}
