import { Select } from "antd";
import { FeaturesField } from "@/features/fields";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import type { Editing, SpecDraft } from "./draft";
import { useFormText } from "./text";

const RULES = ["refuse", "blank"] as const;

export function LookupFields({ value, onChange, refusal }: Editing<SpecDraft>) {
  const t = useFormText();
  return (
    <>
      <FeaturesField
        label={t("spec.features")}
        help={t("spec.featuresHelp")}
        error={fieldError(refusal, "features")}
        value={value.features ?? []}
        onChange={(features) => onChange({ ...value, features })}
      />
      {Boolean(value.features?.length) && (
        <FormField label={t("spec.missing.title")}>
          <Select
            value={value.missing_features ?? "refuse"}
            options={RULES.map((rule) => ({ value: rule, label: t(`spec.missing.${rule}`) }))}
            onChange={(rule) => onChange({ ...value, missing_features: rule })}
          />
        </FormField>
      )}
    </>
  );
}
