import { Alert, Checkbox, Progress, Select } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import type { ChosenFile } from "@/files/dropping";
import { OperationFailure, OperationProgress } from "@/operations/OperationStatus";
import { useOperation } from "@/operations/queries";
import { fieldError } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import styles from "./datasets.module.css";
import { FileChooser } from "./FileChooser";
import { tidied, topFolder } from "./parts";
import { type Dataset, type ReadOptions, type Upload, useDatasets, useRefresh } from "./queries";
import { READING_FIELDS, ReadingFields } from "./ReadingFields";
import type { SendingProgress } from "./sending";
import { useText } from "./text";
import { useImport } from "./useImport";

export interface Beginning {
  files?: ChosenFile[];
  /** An unfinished one. */
  earlier?: Upload;
}

const NAME_LENGTH = 64;

function nameFrom(path = ""): string {
  const stem = (path.split("/")[0] ?? "").replace(/(\.[a-z0-9]{2,7})(\.gz)?$/i, "");
  return [...stem.replaceAll("@", "-")].slice(0, NAME_LENGTH).join("").trim();
}

export function UploadDialog(props: Beginning & { dataset?: Dataset; onClose: () => void }) {
  const { dataset: fixed, earlier, onClose } = props;
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const [navigate, refresh] = [useNavigate(), useRefresh()];
  const [files, setFiles] = useState(() => tidied(props.files ?? []));
  const [typedName, setName] = useState(fixed?.name ?? earlier?.operation?.target?.replace("datasets/", ""));
  const [description, setDescription] = useState("");
  const [kind, setKind] = useState<Dataset["kind"]>();
  const [adds, setAdds] = useState(false);
  const [options, setOptions] = useState<ReadOptions>({});
  const { request, progress } = useImport(earlier);
  const name = typedName ?? nameFrom(files[0]?.path ?? earlier?.name);
  const namesakes = useDatasets({ search: name.slice(0, NAME_LENGTH) }).data?.items;
  const dataset = fixed ?? namesakes?.find((each) => each.name === name);
  const base = adds && dataset?.latest ? "latest" : undefined;
  const { operation, busy, cancel } = useOperation(project, request.data?.id, {
    onSucceeded: (result) => {
      close();
      void navigate(paths.datasetVersion(project, String(result.name), Number(result.number)));
    },
  });
  const isWorking = request.isPending || busy;
  const isWhole = Boolean(earlier && earlier.parts.length === earlier.part_count);

  function close() {
    onClose();
    refresh();
  }

  function submit(given: ReadOptions) {
    // A folder that is added to a version keeps its name, which often is a class. Otherwise it is the dataset.
    const top = base ? undefined : topFolder(files);
    const sent = top ? files.map(({ path, file }) => ({ path: path.slice(top.length + 1), file })) : files;
    // Rows are added even if their file is named like an earlier one, which it would otherwise replace.
    const moment = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    const folder = base && dataset?.kind === "table" ? `added-${moment}Z` : undefined;
    setOptions(given);
    request.mutate({
      dataset: name,
      files: sent,
      name: top,
      version: { description, base, folder, kind: dataset ? undefined : kind, options: given },
    });
  }

  function chosen() {
    const size = formatBytes(files.reduce((sum, { file }) => sum + file.size, 0));
    const counted = t("count.files", { count: files.length, amount: files.length.toLocaleString() });
    const lone = files.length === 1 ? files[0]?.path : topFolder(files);
    if (files.length) return { title: lone ?? counted, detail: lone ? `${counted}${t("comma")}${size}` : size };
    if (earlier) return { title: earlier.name, detail: t(isWhole ? "unfinished.whole" : "upload.chooseAgain") };
    return { title: t("upload.drop"), detail: t("upload.formats") };
  }

  return (
    <FormDialog
      width={600}
      title={fixed ? t("upload.versionOf", { name }) : t("upload.newDataset")}
      okText={common("upload")}
      request={{ isPending: isWorking, error: request.error }}
      fields={[...(fixed ? [] : ["dataset"]), "description", ...READING_FIELDS]}
      incomplete={!name || !(files.length || isWhole)}
      onSubmit={() => submit(options)}
      onClose={close}
    >
      <FileChooser
        {...chosen()}
        disabled={isWorking}
        onFiles={(taken) => {
          setFiles(tidied(taken));
          request.reset();
        }}
      />
      <div className={styles.state}>
        {progress && <Sent {...progress} />}
        {busy && operation && <OperationProgress operation={operation} onCancel={cancel} />}
        {operation?.failure && (
          <OperationFailure operation={operation} onChoice={(choice) => submit(laidOver(options, choice))} />
        )}
      </div>
      <fieldset className={styles.form} disabled={isWorking}>
        {!fixed && (
          <TextField
            label={common("name")}
            value={name}
            error={fieldError(request.error, "dataset")}
            help={dataset && t("upload.exists")}
            onChange={setName}
          />
        )}
        <TextField
          label={t("upload.description")}
          value={description}
          error={fieldError(request.error, "description")}
          onChange={setDescription}
        />
        {dataset?.latest && (
          <Checkbox className={styles.adds} checked={adds} onChange={({ target }) => setAdds(target.checked)}>
            {t(`upload.adds.${dataset.kind}`, { number: dataset.latest.number })}
          </Checkbox>
        )}
        {dataset?.kind !== "media" && (
          <More title={t("reading.title")} wanted={READING_FIELDS.some((each) => fieldError(request.error, each))}>
            {!dataset && (
              <FormField label={t("kind")}>
                <Select
                  allowClear
                  placeholder={t("reading.found")}
                  value={kind}
                  options={(["table", "media"] as const).map((value) => ({ value, label: t(`kinds.${value}`) }))}
                  onChange={setKind}
                />
              </FormField>
            )}
            {kind !== "media" && <ReadingFields options={options} error={request.error} onChange={setOptions} />}
          </More>
        )}
      </fieldset>
    </FormDialog>
  );
}

/** A choice of one column's type keeps those of the others. */
function laidOver(options: ReadOptions, choice: ReadOptions): ReadOptions {
  return { ...options, ...choice, ...(choice.types && { types: { ...options.types, ...choice.types } }) };
}

function Sent({ sent, size, isCut }: SendingProgress) {
  const [t, common] = [useText(), useCommonText()];
  return (
    <div>
      <div className={styles.headline}>
        <strong>{t("upload.sending")}</strong>
        <span className="quiet numeric">{t("upload.sent", { sent: formatBytes(sent), size: formatBytes(size) })}</span>
      </div>
      <Progress
        aria-label={t("upload.sending")}
        percent={size ? (100 * sent) / size : 0}
        showInfo={false}
        size="small"
      />
      {isCut && <Alert type="warning" showIcon title={common("reconnecting")} />}
    </div>
  );
}
