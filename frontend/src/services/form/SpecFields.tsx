import { AutoComplete, Input, Select } from "antd";
import { type ReactNode, useState } from "react";
import { splitWords } from "@/templates/commands";
import { ACCELERATORS } from "@/ui/accelerators";
import { fieldError, problemsOf } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import type { Place } from "@/workloads/queries";
import { GPU, GPU_MEMORY, placeIn, type SetupDraft } from "@/workloads/setup";
import { ImageField, PlaceField } from "@/workloads/SetupFields";
import { SERVER_NAMES } from "../wording";
import { NumberField } from "./controls";
import { type Editing, type SpecDraft, withServer, type WORD_LISTS, wordListsOf } from "./draft";
import styles from "./form.module.css";
import { LookupFields } from "./LookupFields";
import { useFormText } from "./text";
import USUAL from "./usual.json";
import { Variables } from "./Variables";

const RARE_FIELDS = [
  "arguments",
  "packages",
  "environment",
  "device",
  "features",
  "max_size",
  "max_wait_ms",
  "ready_seconds",
  "drain_seconds",
];
const DEVICES = ["auto", "cpu", "gpu"] as const;
const EXAMPLES = { command: "python app.py", arguments: "--name value", packages: "scikit-learn==1.5.2" };

type SpecProps = Editing<SpecDraft> & { places: Place[] };

/** Those that show their own refusal. */
export function specFields({ server }: SpecDraft): string[] {
  const own = server === "plain" ? ["port", "ready_path"] : ["server", "device", "max_size", "max_wait_ms", "features"];
  const common = ["model", "image", "resources", "cluster", "group", "environment", "ready_seconds", "drain_seconds"];
  return [...own, ...common, ...wordListsOf(server)];
}

function setupProps({ value, onChange, refusal, places }: SpecProps) {
  return { draft: value.setup, onChange: (setup: SetupDraft) => onChange({ ...value, setup }), refusal, places };
}

const isProcess = ({ value, places }: SpecProps) => placeIn(places, value.setup)?.way === "process";

function WordsField({ list, value, onChange, refusal }: Editing<SpecDraft> & { list: (typeof WORD_LISTS)[number] }) {
  const t = useFormText();
  // An input of one line would drop the line breaks of a script.
  const [hasLines] = useState(value[list].includes("\n"));
  const control = {
    className: styles.mono,
    spellCheck: false,
    autoComplete: "off",
    placeholder: EXAMPLES[list],
    value: value[list],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...value, [list]: target.value }),
  };
  return (
    <FormField
      label={t(`spec.${list}`)}
      help={t(`spec.${list}Help`)}
      error={splitWords(value[list]) ? fieldError(refusal, list) : t("spec.openQuote")}
    >
      {hasLines ? <Input.TextArea {...control} autoSize={{ maxRows: 6 }} /> : <Input {...control} />}
    </FormField>
  );
}

export function PlainFields(props: SpecProps) {
  const t = useFormText();
  const { value, onChange, refusal } = props;
  return (
    <>
      <PlaceField {...setupProps(props)} />
      <ImageField {...setupProps(props)} />
      <WordsField list="command" {...props} />
      <div className={styles.two}>
        <NumberField
          whole
          label={t("spec.port")}
          help={t("spec.portHelp")}
          error={fieldError(refusal, "port")}
          value={value.port}
          onChange={(port) => onChange({ ...value, port })}
        />
        <TextField
          label={t("spec.readyPath")}
          help={t("spec.readyPathHelp")}
          placeholder={t("example", { example: "/healthz" })}
          error={fieldError(refusal, "ready_path")}
          value={value.ready_path}
          onChange={(ready_path) => onChange({ ...value, ready_path })}
        />
      </div>
    </>
  );
}

/** Each is left out where there is nothing to choose. */
export function ServerFields(props: SpecProps) {
  const t = useFormText();
  const { value, onChange, refusal } = props;
  const error = fieldError(refusal, "server");
  return (
    <>
      <PlaceField {...setupProps(props)} />
      {(!isProcess(props) || value.server !== "cubeyard" || error) && (
        <FormField label={t("spec.server")} error={error} help={t("spec.serverHelp")}>
          <Select
            value={value.server}
            options={Object.entries(SERVER_NAMES).map(([value, label]) => ({ value, label }))}
            onChange={(server) => onChange(withServer(value, server))}
          />
        </FormField>
      )}
    </>
  );
}

export function ResourceFields(props: SpecProps) {
  const t = useFormText();
  const { draft, onChange, refusal } = setupProps(props);
  const error = fieldError(refusal, "resources");
  const amount = (name: "cpu" | "memory" | "devices", example: string) => (
    <TextField
      label={t(`spec.${name}`)}
      placeholder={t("example", { example })}
      value={draft[name]}
      onChange={(typed) => onChange({ ...draft, [name]: typed })}
    />
  );
  return (
    <>
      <div className={styles.four}>
        {amount("cpu", "1")}
        {amount("memory", "2Gi")}
        {amount("devices", "0.25")}
        <TextField
          label={t("spec.gpuMemory")}
          placeholder={t("example", { example: "8Gi" })}
          value={draft.others[GPU_MEMORY] ?? ""}
          onChange={(typed) => onChange({ ...draft, others: { ...draft.others, [GPU_MEMORY]: typed } })}
        />
        <p role={error && "alert"}>{error ?? t("spec.resourcesHelp")}</p>
      </div>
      {Number(draft.devices) !== 0 && (
        <FormField label={t("spec.accelerator")}>
          <AutoComplete
            options={ACCELERATORS}
            placeholder={GPU}
            value={draft.accelerator}
            onChange={(accelerator: string) => onChange({ ...draft, accelerator })}
          />
        </FormField>
      )}
    </>
  );
}

export function RareFields(props: SpecProps & { children?: ReactNode }) {
  const t = useFormText();
  const unit = useCommonText()("unit.seconds");
  const { value, onChange, refusal } = props;
  const isPlain = value.server === "plain";
  const isRefused = problemsOf(refusal).some(({ path }) => [...RARE_FIELDS, "image"].includes(String(path.at(-1))));
  const batching = (name: "max_size" | "max_wait_ms") => ({
    label: t(`spec.${name}`),
    error: fieldError(refusal, name),
    usual: USUAL.batching[name],
    value: value.batching?.[name],
    onChange: (number?: number) => onChange({ ...value, batching: { ...value.batching, [name]: number } }),
  });
  const seconds = (name: "ready_seconds" | "drain_seconds") => ({
    label: t(`spec.${name}`),
    help: t(`spec.${name}Help`),
    error: fieldError(refusal, name),
    usual: USUAL.spec[name],
    value: value[name],
    onChange: (number?: number) => onChange({ ...value, [name]: number }),
  });
  return (
    <More title={t("spec.more")} wanted={isRefused}>
      {!isPlain && (!isProcess(props) || fieldError(refusal, "image")) && <ImageField {...setupProps(props)} />}
      {!isPlain && (
        <div className={styles.three}>
          <FormField label={t("spec.device")} error={fieldError(refusal, "device")}>
            <Select
              value={value.device ?? "auto"}
              options={DEVICES.map((each) => ({ value: each, label: t(`spec.on.${each}`) }))}
              onChange={(device) => onChange({ ...value, device })}
            />
          </FormField>
          <NumberField {...batching("max_size")} whole />
          <NumberField {...batching("max_wait_ms")} unit="ms" />
          <p>{t("spec.batchingHelp")}</p>
        </div>
      )}
      {!isPlain && <LookupFields {...{ value, onChange, refusal }} />}
      {wordListsOf(value.server).map(
        (list) => list !== "command" && <WordsField key={list} list={list} {...{ value, onChange, refusal }} />,
      )}
      <Variables {...{ value, onChange, refusal }} />
      <div className={styles.two}>
        <NumberField {...seconds("ready_seconds")} whole unit={unit} />
        <NumberField {...seconds("drain_seconds")} whole unit={unit} />
      </div>
      {props.children}
    </More>
  );
}
