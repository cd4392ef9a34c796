import { App, Button, Form, Input } from "antd";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { fieldError, problemsOf } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Section } from "@/ui/Page";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { KeyChoice } from "../form/controls";
import { filled } from "../form/draft";
import { LIMIT_FIELDS, LimitFields, SCALING_FIELDS, ScalingFields } from "../form/ScalingFields";
import USUAL from "../form/usual.json";
import { type Service, useEditService } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";

const FIELDS = ["description", ...SCALING_FIELDS, ...LIMIT_FIELDS];

export function Settings({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const { message } = App.useApp();
  const [needsRole, saving] = [useNeedsRole(), useEditService(service)];
  // Only what was touched, so that the rest follows the stream and is not written back.
  const [changes, setChanges] = useState<Schemas["ServiceChange"]>({});
  const change = (more: typeof changes) => setChanges({ ...changes, ...more });
  const { description, needs_key, scaling, limits } = { ...service, ...changes };
  const [refusal, isChanged] = [saving.error, Object.keys(changes).length > 0];
  const problems = problemsOf(refusal);

  function discard() {
    setChanges({});
    saving.reset();
  }

  function save() {
    const body = {
      ...changes,
      scaling: changes.scaling && filled(changes.scaling, USUAL.scaling),
      limits: changes.limits && filled(changes.limits, USUAL.limits),
    };
    const onSuccess = () => {
      setChanges({});
      void message.success(t("settings.saved"));
    };
    saving.mutate(body, { onSuccess });
  }

  return (
    <Form
      layout="vertical"
      className={`${styles.sheet} ${styles.settings}`}
      disabled={needsRole.disabled}
      onFinish={save}
    >
      <Section title={t("settings.scaling")}>
        <div>
          <ScalingFields value={scaling} onChange={(scaling) => change({ scaling })} refusal={refusal} />
        </div>
      </Section>
      <Section title={t("settings.limits")}>
        <div>
          <LimitFields value={limits} onChange={(limits) => change({ limits })} refusal={refusal} />
        </div>
      </Section>
      <Section title={t("settings.general")}>
        <div>
          <FormField label={common("description")} error={fieldError(refusal, "description")}>
            <Input.TextArea
              autoSize={{ maxRows: 6 }}
              value={description}
              onChange={({ target }) => change({ description: target.value })}
            />
          </FormField>
          <KeyChoice value={needs_key} onChange={(needs_key) => change({ needs_key })} />
        </div>
      </Section>
      <footer>
        {problems.length ? (
          <ProblemList problems={problems.filter(({ path }) => !FIELDS.includes(String(path.at(-1))))} />
        ) : (
          <Refusal error={refusal} />
        )}
        <span className="quiet">{t("settings.atOnce")}</span>
        <Button disabled={!isChanged} onClick={discard}>
          {t("settings.discard")}
        </Button>
        <Button type="primary" htmlType="submit" disabled={!isChanged} loading={saving.isPending} {...needsRole}>
          {common("save")}
        </Button>
      </footer>
    </Form>
  );
}
