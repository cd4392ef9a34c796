import { Input } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { newDraft, requestOf } from "@/workloads/setup";
import { PlaceField, ResourceFields } from "@/workloads/SetupFields";
import { DescriptionField } from "./DestinationFields";
import { ImageInput } from "./ImageInput";
import { type Image, useAddImage, useCreateShell, useDescribeImage } from "./queries";
import { useReadiness } from "./Readiness";
import { shortName } from "./references";
import { useText } from "./text";

export function AddDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const adding = useAddImage();
  const [reference, setReference] = useState("");
  const [description, setDescription] = useState("");
  return (
    <FormDialog
      title={t("add.title")}
      okText={t("add.ok")}
      request={adding}
      fields={["reference"]}
      incomplete={!reference}
      onSubmit={() => adding.mutate({ reference, description }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <FormField label={t("image")} error={fieldError(adding.error, "reference")} help={t("add.help")}>
        <Input
          autoFocus
          autoComplete="off"
          spellCheck={false}
          placeholder="python:3.12-slim"
          value={reference}
          onChange={({ target }) => setReference(target.value.trim())}
        />
      </FormField>
      <DescriptionField value={description} onChange={setDescription} />
    </FormDialog>
  );
}

export function DescribeDialog({ image, onClose }: { image: Image; onClose: () => void }) {
  const common = useCommonText();
  const describing = useDescribeImage(image.id);
  const [description, setDescription] = useState(image.description);
  return (
    <FormDialog
      title={shortName(image.reference)}
      okText={common("save")}
      request={describing}
      fields={[]}
      onSubmit={() => describing.mutate(description, { onSuccess: onClose })}
      onClose={onClose}
    >
      <DescriptionField value={description} onChange={setDescription} />
    </FormDialog>
  );
}

export function ShellDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const navigate = useNavigate();
  const { places } = useReadiness();
  const creation = useCreateShell();
  const [draft, onChange] = useState(newDraft());
  const fields = { draft, onChange, refusal: creation.error };

  function submit() {
    const body = { ...requestOf(draft, places), image: draft.image };
    creation.mutate(body, { onSuccess: ({ project, id }) => void navigate(paths.workload(project, id)) });
  }

  return (
    <FormDialog
      title={t("shell.title")}
      okText={t("shell.ok")}
      request={creation}
      fields={["image", "resources", "cluster", "group"]}
      incomplete={!draft.image}
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="quiet">{t("shell.help")}</p>
      <FormField label={t("base")} error={fieldError(creation.error, "image")}>
        <ImageInput value={draft.image} onChange={(image) => onChange({ ...draft, image })} />
      </FormField>
      <PlaceField {...fields} places={places} />
      <ResourceFields {...fields} />
    </FormDialog>
  );
}
