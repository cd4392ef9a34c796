import type { UseMutationResult } from "@tanstack/react-query";
import { Form, Input, type InputRef } from "antd";
import { useRef, useState } from "react";
import { Dialog } from "@/ui/Dialog";
import { useErrorMessage } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { EntryIcon } from "./EntryIcon";
import styles from "./files.module.css";
import { joinPath, nameForTasks, type Entry, type Place } from "./places";
import { useDelete, useMakeFolder, useMove } from "./queries";
import { useText } from "./text";

const LISTED = 6;

interface PathDialogProps {
  title: string;
  label: string;
  help?: string;
  prefix?: string;
  action: string;
  initial?: string;
  change: Pick<UseMutationResult, "error" | "isPending" | "reset">;
  onSubmit: (text: string) => void;
  onClose: () => void;
}

function PathDialog({ title, label, help, prefix, action, initial = "", change, onSubmit, onClose }: PathDialogProps) {
  const describe = useErrorMessage();
  const [text, setText] = useState(initial);
  const field = useRef<InputRef>(null);
  const isReady = joinPath(text) !== "" && text !== initial && !change.isPending;

  function selectStem() {
    if (field.current?.input?.value !== initial) return;
    const start = initial.lastIndexOf("/") + 1;
    const dot = initial.lastIndexOf(".");
    field.current.focus();
    field.current.setSelectionRange(start, dot > start ? dot : initial.length);
  }

  return (
    <Dialog
      title={title}
      okText={action}
      okButtonProps={{ disabled: !isReady, loading: change.isPending }}
      onOk={() => onSubmit(text)}
      onCancel={onClose}
      afterOpenChange={selectStem}
    >
      <Form layout="vertical" className={styles.form} onFinish={() => isReady && onSubmit(text)}>
        <FormField label={label} error={change.error && describe(change.error)} help={help}>
          <Input
            ref={field}
            autoFocus
            autoComplete="off"
            spellCheck={false}
            prefix={prefix && <span className="quiet">{prefix}</span>}
            styles={{ prefix: { marginInlineEnd: 0 } }}
            value={text}
            onChange={({ target }) => {
              setText(target.value);
              if (change.error) change.reset();
            }}
          />
        </FormField>
      </Form>
    </Dialog>
  );
}

export function NewFolderDialog({ place, folder, onClose }: { place: Place; folder: string; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const make = useMakeFolder(place);
  return (
    <PathDialog
      title={t("newFolder")}
      label={common("name")}
      action={common("create")}
      change={make}
      onSubmit={(name) => make.mutate(joinPath(folder, name), { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

export function MoveDialog({ place, entry, onClose }: { place: Place; entry: Entry; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const move = useMove(place);
  const destination = (text: string) => (text.endsWith("/") ? joinPath(text, entry.name) : text);
  return (
    <PathDialog
      title={t("move")}
      label={t("newPath")}
      help={t("moveHelp")}
      prefix={`${nameForTasks(place.area, "")}/`}
      action={common("save")}
      initial={entry.path}
      change={move}
      onSubmit={(text) => move.mutate({ path: entry.path, to: destination(text) }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

export function DeleteDialog({ place, entries, onClose }: { place: Place; entries: Entry[]; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const removal = useDelete(place);
  const paths = entries.map(({ path }) => path);
  return (
    <Dialog
      width={460}
      title={t("deleteTitle", { count: entries.length })}
      okText={common("delete")}
      okButtonProps={{ danger: true, loading: removal.isPending }}
      onOk={() => removal.mutate(paths, { onSuccess: onClose })}
      onCancel={onClose}
    >
      <ul className={styles.doomed}>
        {entries.slice(0, LISTED).map((entry) => (
          <li key={entry.path} className={styles.name}>
            <EntryIcon entry={entry} />
            <span className="truncate">{entry.name}</span>
          </li>
        ))}
        {entries.length > LISTED && <li className="quiet">{t("andMore", { count: entries.length - LISTED })}</li>}
      </ul>
      <p className="quiet">
        {entries.some(({ kind }) => kind === "folder") && t("deleteFolders")}
        {place.area === "storage" && t("deleteArtifacts")}
        {t("deleteForGood")}
      </p>
      <Refusal error={removal.error} />
    </Dialog>
  );
}
