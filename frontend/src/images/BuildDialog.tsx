import { Checkbox, Collapse, Form, Input, Segmented } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { PathPicker } from "@/files/PathPicker";
import { fromTaskPath } from "@/files/places";
import { CodeEditor } from "@/ui/CodeEditor";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { newDraft, requestOf } from "@/workloads/setup";
import { PlaceField, ResourceFields } from "@/workloads/SetupFields";
import { type Destination, DESTINATION_FIELDS, DestinationFields } from "./DestinationFields";
import { ImageInput } from "./ImageInput";
import styles from "./images.module.css";
import { type Build, useCreateBuild } from "./queries";
import { useReadiness } from "./Readiness";
import { recipeOf } from "./recipes";
import { linesOf } from "./references";
import { useText } from "./text";

const METHODS = ["packages", "dockerfile"] as const;
const EXAMPLES = { pip: "pandas==2.2.3\nscikit-learn", apt: "git\nffmpeg" };

interface BuildDialogProps {
  base?: string;
  /** Its recipe fills the form. */
  earlier?: Build;
  onClose: () => void;
}

export function BuildDialog({ base = "", earlier, onClose }: BuildDialogProps) {
  const t = useText();
  const navigate = useNavigate();
  const { places } = useReadiness();
  const creation = useCreateBuild();
  const known = earlier ? recipeOf(earlier) : {};
  const [method, setMethod] = useState<(typeof METHODS)[number]>(known.text ? "dockerfile" : "packages");
  const [destination, setDestination] = useState<Destination>({
    name: earlier?.name ?? "",
    description: earlier?.description,
  });
  const [recipe, setRecipe] = useState({
    base: known.base ?? base,
    pip: known.pip?.join("\n") ?? "",
    apt: known.apt?.join("\n") ?? "",
    text: known.text ?? (base && `FROM ${base}\n`),
    folder: "",
  });
  const [setup, setSetup] = useState(newDraft());
  const [afresh, setAfresh] = useState(false);
  const edit = (change: Partial<typeof recipe>) => setRecipe({ ...recipe, ...change });
  const refusal = creation.error;
  const folder = fromTaskPath(recipe.folder);
  const isStray = Boolean(recipe.folder) && !folder;
  const lacksRecipe = method === "packages" ? !recipe.base : isStray || !(recipe.text.trim() || folder);

  function submit() {
    const { base, pip, apt, text } = recipe;
    const context = folder && ({ workspace: folder.area, path: folder.path } as Schemas["ContextInput"]);
    const dockerfile = { text: text.trim() ? text : null, context, arguments: known.arguments, target: known.target };
    const made = method === "packages" ? { packages: { base, pip: [pip], apt: linesOf(apt) } } : { dockerfile };
    const onSuccess = ({ project, id }: Build) => {
      onClose();
      void navigate(paths.build(project, id));
    };
    creation.mutate({ ...destination, ...made, ...requestOf(setup, places), reuse: !afresh }, { onSuccess });
  }

  const packages = (
    <>
      <FormField label={t("base")} error={fieldError(refusal, "base")}>
        <ImageInput value={recipe.base} onChange={(base) => edit({ base })} />
      </FormField>
      <div className={styles.pair}>
        {(["pip", "apt"] as const).map((list) => (
          <FormField key={list} label={t(`build.${list}`)} help={t(`build.${list}Help`)}>
            <Input.TextArea
              className={styles.lines}
              spellCheck={false}
              autoSize={{ minRows: 4, maxRows: 10 }}
              placeholder={EXAMPLES[list]}
              value={recipe[list]}
              onChange={({ target }) => edit({ [list]: target.value })}
            />
          </FormField>
        ))}
      </div>
    </>
  );
  const dockerfile = (
    <>
      <Form.Item label="Dockerfile">
        <CodeEditor
          label="Dockerfile"
          language="dockerfile"
          minLines={6}
          maxHeight={260}
          placeholder={t("build.fromFolder")}
          value={recipe.text}
          onChange={(text) => edit({ text })}
        />
      </Form.Item>
      <FormField label={t("build.context")} error={isStray ? t("build.stray") : null} help={t("build.contextHelp")}>
        <PathPicker value={recipe.folder} onChange={(folder) => edit({ folder })} />
      </FormField>
    </>
  );
  const fields = { draft: setup, onChange: setSetup, refusal: null };
  const more = (
    <>
      <PlaceField {...fields} places={places} />
      <ResourceFields {...fields} />
      <Checkbox checked={afresh} onChange={({ target }) => setAfresh(target.checked)}>
        {t("build.afresh")}
      </Checkbox>
    </>
  );
  return (
    <FormDialog
      width={680}
      title={t("build.title")}
      okText={t("build.ok")}
      request={creation}
      fields={[...DESTINATION_FIELDS, "base"]}
      incomplete={!destination.name || lacksRecipe}
      onSubmit={submit}
      onClose={onClose}
    >
      <Form.Item>
        <Segmented
          block
          aria-label={t("madeFrom")}
          value={method}
          onChange={setMethod}
          options={METHODS.map((value) => ({ value, label: t(`method.${value}`) }))}
        />
      </Form.Item>
      {method === "packages" ? packages : dockerfile}
      <DestinationFields value={destination} onChange={setDestination} refusal={refusal} />
      <Collapse ghost size="small" className={styles.more} items={[{ label: t("build.more"), children: more }]} />
    </FormDialog>
  );
}
