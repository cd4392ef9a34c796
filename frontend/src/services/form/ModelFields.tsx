import { Select } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAllModels, useVersions } from "@/models/queries";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Time } from "@/ui/time";
import type { Editing, SpecDraft } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function ModelFields({ value, onChange, refusal }: Editing<SpecDraft>) {
  const [t, describe] = [useFormText(), useErrorMessage()];
  const project = useProject().name;
  const [models, versions] = [useAllModels(), useVersions(value.model)];
  const isOptional = value.server === "plain";
  const none = models.data?.length === 0 && <Link to={paths.models(project)}>{t("model.registerFirst")}</Link>;
  const known = versions.isPlaceholderData ? [] : (versions.data?.items ?? []);
  const options = known.map(({ number, aliases, created_at }) => ({
    value: String(number),
    label: (
      <>
        v{number}{" "}
        <span className="quiet">
          {aliases.map((alias) => `${alias} · `)}
          <Time at={created_at} />
        </span>
      </>
    ),
  }));
  return (
    <div className={styles.two}>
      <FormField
        label={t(isOptional ? "model.optional" : "model.title")}
        error={models.error ? describe(models.error) : fieldError(refusal, "model")}
        help={isOptional ? t("model.optionalHelp") : none}
      >
        <Select
          showSearch
          allowClear={isOptional}
          loading={models.isPending}
          value={value.model || undefined}
          options={models.data?.map(({ name }) => ({ value: name }))}
          onChange={(model?: string) => onChange({ ...value, model: model ?? "", version: "" })}
        />
      </FormField>
      <FormField label={t("model.version")} error={versions.error && describe(versions.error)}>
        <Select
          disabled={!value.model}
          loading={versions.isFetching}
          value={value.version}
          options={[
            { value: "", label: [t("model.newest"), known[0] && `(v${known[0].number})`].join(" ") },
            ...options,
          ]}
          onChange={(version) => onChange({ ...value, version })}
        />
      </FormField>
    </div>
  );
}
