import { Button, Checkbox, Input, Segmented } from "antd";
import { useRef, type ComponentRef } from "react";
import { ImageInput } from "@/images/ImageInput";
import { CodeEditor } from "@/ui/CodeEditor";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { TextField } from "@/ui/TextField";
import type { Editing } from "./checking";
import { Pairs, Part } from "./controls";
import type { Draft } from "./draft";
import styles from "./form.module.css";
import { PipelineFields } from "./PipelineFields";
import { useFormText } from "./text";

type Trial = Draft["trial"];
const EXAMPLES = { cpu: "500m", memory: "2Gi", gpu: "1" };

export function TrialFields(editing: Editing) {
  const t = useFormText();
  const { trial } = editing.draft;
  const kinds: Trial["kind"][] = trial.carried.workflow ? ["command", "pipeline", "workflow"] : ["command", "pipeline"];
  const choice = (
    <Segmented<Trial["kind"]>
      aria-label={t("trial.title")}
      value={trial.kind}
      onChange={(kind) => editing.change({ trial: { ...trial, kind } })}
      options={kinds.map((value) => ({ value, label: t(`trial.kinds.${value}`) }))}
    />
  );
  const Fields = { command: CommandFields, pipeline: PipelineFields, workflow: WorkflowFields }[trial.kind];
  return (
    <Part title={t("trial.title")} actions={choice}>
      <Fields {...editing} />
    </Part>
  );
}

function CommandFields(editing: Editing) {
  const t = useFormText();
  const { draft, change, errorAt } = editing;
  const { trial } = draft;
  const { command, image, resources, nni } = trial;
  const edit = (changes: Partial<Trial>) => change({ trial: { ...trial, ...changes } });
  const line = useRef<ComponentRef<typeof Input.TextArea>>(null);
  const names = new Set(draft.parameters.flatMap(({ name }) => name || []));

  function insert(placeholder: string) {
    const area = line.current?.resizableTextArea?.textArea;
    if (!area) return;
    const before = command.slice(0, area.selectionStart);
    area.setRangeText(
      /[^\s='"]$/.test(before) ? ` ${placeholder}` : placeholder,
      area.selectionStart,
      area.selectionEnd,
      "end",
    );
    edit({ command: area.value });
    area.focus();
  }

  return (
    <>
      <FormField label={t("trial.command")} error={errorAt("trial", "command")} help={t("trial.commandHelp")}>
        <Input.TextArea
          ref={line}
          autoSize={{ minRows: 2, maxRows: 12 }}
          spellCheck={false}
          className={styles.mono}
          placeholder="python train.py --rate {{parameters.learning_rate}}"
          value={command}
          onChange={({ target }) => edit({ command: target.value })}
        />
      </FormField>
      {names.size > 0 && (
        <div role="group" aria-label={t("trial.insert")} className={styles.placeholders}>
          <span className="quiet">{t("trial.insert")}</span>
          {[...names].map((name) => (
            <Button key={name} size="small" className={styles.mono} onClick={() => insert(`{{parameters.${name}}}`)}>
              {name}
            </Button>
          ))}
        </div>
      )}
      <Pairs {...editing} list="files" />
      <More
        title={t("trial.more")}
        wanted={Boolean(image || nni || trial.env.length || Object.values(resources).join(""))}
      >
        <div className={styles.method}>
          <FormField label={t("trial.image")} error={errorAt("trial", "image")}>
            <ImageInput placeholder={t("usual")} value={image} onChange={(image) => edit({ image })} />
          </FormField>
          {(["cpu", "memory", "gpu"] as const).map((name) => (
            <TextField
              key={name}
              label={t(`trial.${name}`)}
              placeholder={t("suchAs", { example: EXAMPLES[name] })}
              error={errorAt("trial", "resources", name)}
              value={resources[name]}
              onChange={(amount) => edit({ resources: { ...resources, [name]: amount.trim() } })}
            />
          ))}
        </div>
        <Pairs {...editing} list="env" />
        <p>
          <Checkbox checked={nni} onChange={({ target }) => edit({ nni: target.checked })}>
            {t("trial.nni")}
          </Checkbox>
        </p>
      </More>
    </>
  );
}

function WorkflowFields(editing: Editing) {
  const t = useFormText();
  const text = JSON.stringify(editing.draft.trial.carried.workflow, null, 2);
  const error = editing.errorAt("trial", "workflow");
  return (
    <>
      <FormField label={t("trial.kinds.workflow")} error={error} help={t("trial.workflowHelp")}>
        <CodeEditor
          language="json"
          label={t("trial.kinds.workflow")}
          invalid={Boolean(error)}
          maxHeight={260}
          value={text}
        />
      </FormField>
      <Pairs {...editing} list="arguments" />
    </>
  );
}
