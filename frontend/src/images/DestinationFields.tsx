import { Input, Select } from "antd";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import styles from "./images.module.css";
import { useRegistries } from "./queries";
import { useText } from "./text";

export const DESTINATION_FIELDS = ["name", "tag", "registry"];
const DESCRIPTION_LENGTH = 2000;

/** As the routes take it. */
export interface Destination {
  name: string;
  tag?: string;
  registry?: string;
  description?: string;
}

interface DestinationFieldsProps {
  value: Destination;
  onChange: (value: Destination) => void;
  refusal: unknown;
}

/** What a new image is called, and where it is pushed. */
export function DestinationFields({ value, onChange, refusal }: DestinationFieldsProps) {
  const t = useText();
  const registries = useRegistries().data ?? [];
  const registry = value.registry ?? registries[0]?.name;
  const registryError = fieldError(refusal, "registry");
  return (
    <>
      <div className={styles.pair}>
        <FormField label={t("newName")} error={fieldError(refusal, "name")}>
          <Input
            autoComplete="off"
            spellCheck={false}
            placeholder="trainer"
            value={value.name}
            onChange={({ target }) => onChange({ ...value, name: target.value.trim() })}
          />
        </FormField>
        <FormField label={t("tag")} error={fieldError(refusal, "tag")}>
          <Input
            autoComplete="off"
            spellCheck={false}
            placeholder={t("anyTag")}
            value={value.tag ?? ""}
            onChange={({ target }) => onChange({ ...value, tag: target.value.trim() || undefined })}
          />
        </FormField>
      </div>
      {(registries.length > 1 || registryError) && (
        <FormField label={t("registry")} error={registryError}>
          <Select
            value={registry}
            options={registries.map(({ name, host }) => ({ value: name, label: `${name} (${host})` }))}
            onChange={(registry) => onChange({ ...value, registry })}
          />
        </FormField>
      )}
      <DescriptionField
        value={value.description ?? ""}
        onChange={(description) => onChange({ ...value, description })}
      />
    </>
  );
}

export function DescriptionField({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  return (
    <FormField label={useCommonText()("description")}>
      <Input.TextArea
        autoSize={{ minRows: 1, maxRows: 6 }}
        maxLength={DESCRIPTION_LENGTH}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </FormField>
  );
}
