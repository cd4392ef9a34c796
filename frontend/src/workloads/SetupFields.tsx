import { AutoComplete, Checkbox, Input, Select } from "antd";
import type { ComponentProps } from "react";
import { ImageInput } from "@/images/ImageInput";
import { ACCELERATORS } from "@/ui/accelerators";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { SecondsInput } from "@/ui/SecondsInput";
import type { Place } from "./queries";
import { GPU, placeIn, type SetupDraft } from "./setup";
import { useText } from "./text";
import styles from "./workloads.module.css";

export const SETUP_FIELDS = ["name", "image", "resources", "cluster", "group", "idle_seconds"];
const EXAMPLES = { cpu: "2", memory: "4Gi", devices: "1" };
const HOUR = 3600;

interface FieldsProps {
  draft: SetupDraft;
  onChange: (draft: SetupDraft) => void;
  refusal: unknown;
  disabled?: boolean;
}

/** It is left out where there is nothing to choose. */
export function PlaceField({ draft, onChange, refusal, disabled, places }: FieldsProps & { places: Place[] }) {
  const t = useText();
  const error = fieldError(refusal, "cluster") ?? fieldError(refusal, "group");
  const chosen = placeIn(places, draft);
  if (places.length === 1 && chosen && !error) return null;
  const options = places.map(({ cluster, group }, value) => ({
    value,
    label: group ? t("form.groupOn", { group, cluster }) : t("form.local"),
  }));
  return (
    <FormField label={t("form.place")} error={error} help={!places.length && t("form.nowhere")}>
      <Select
        {...{ options, disabled }}
        value={chosen && places.indexOf(chosen)}
        onChange={(index) => onChange({ ...draft, place: places[index] })}
      />
    </FormField>
  );
}

interface ImageFieldProps extends FieldsProps {
  places: Place[];
  /** What an empty field stands for. */
  defaultImage?: string;
}

export function ImageField({ draft, onChange, refusal, disabled, places, defaultImage }: ImageFieldProps) {
  const t = useText();
  const error = fieldError(refusal, "image");
  if (placeIn(places, draft)?.way === "process" && !error) return <p className={styles.note}>{t("form.noImage")}</p>;
  return (
    <FormField label={t("image")} error={error} help={t("form.imageHelp")}>
      <ImageInput
        disabled={disabled}
        placeholder={defaultImage ?? t("form.defaultImage")}
        value={draft.image}
        onChange={(image) => onChange({ ...draft, image })}
      />
    </FormField>
  );
}

export function ResourceFields({ draft, onChange, refusal, disabled }: FieldsProps) {
  const t = useText();
  const error = fieldError(refusal, "resources");
  return (
    <>
      <div className={styles.amounts}>
        {(["cpu", "memory", "devices"] as const).map((name) => (
          <FormField key={name} label={t(`form.${name}`)}>
            <Input
              disabled={disabled}
              autoComplete="off"
              placeholder={t("form.example", { example: EXAMPLES[name] })}
              value={draft[name]}
              onChange={({ target }) => onChange({ ...draft, [name]: target.value })}
            />
          </FormField>
        ))}
        <p role={error && "alert"}>{error ?? t("form.resourcesHelp")}</p>
      </div>
      {Number(draft.devices) !== 0 && (
        <FormField label={t("form.accelerator")}>
          <AutoComplete
            disabled={disabled}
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

export function IdleField({ draft, onChange, refusal, usual = HOUR }: FieldsProps & { usual?: number }) {
  const t = useText();
  return (
    <FormField label={t("form.idle")} error={fieldError(refusal, "idle_seconds")} help={t("form.idleHelp")}>
      <IdleInput
        usual={usual}
        value={draft.idleSeconds === undefined ? usual : draft.idleSeconds}
        onChange={(idleSeconds) => onChange({ ...draft, idleSeconds })}
      />
    </FormField>
  );
}

function IdleInput({ usual, ...input }: ComponentProps<typeof SecondsInput> & { usual: number }) {
  const t = useText();
  return (
    <div className={styles.idle}>
      <SecondsInput key={usual} {...input} />
      <Checkbox checked={input.value === null} onChange={({ target }) => input.onChange(target.checked ? null : usual)}>
        {t("form.never")}
      </Checkbox>
    </div>
  );
}
