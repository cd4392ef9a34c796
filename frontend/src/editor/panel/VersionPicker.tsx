import { DownOutlined } from "@ant-design/icons";
import { useQuery } from "@tanstack/react-query";
import { App, Button, Dropdown } from "antd";
import { useState } from "react";
import { useLanguage } from "@/app/i18n";
import { useProject } from "@/app/session";
import { type JobTemplate, jobTemplateVersionsQuery } from "@/templates/queries";
import { problemWith } from "@/templates/values";
import { useErrorMessage } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { shownSpec, useCatalog } from "../catalog";
import type { Argument, Task } from "../model/types";
import { repin } from "../model/upgrade";
import { useFieldName } from "../naming";
import { graphOf, useEditorStore } from "../store";
import styles from "./panel.module.css";
import { usePanelText } from "./text";

const accepts = (argument: Argument, text: string) => !problemWith(argument, text);

/** The pinned version of a task's template, and the way to another. */
export function VersionPicker({ task }: { task: Task }) {
  const t = usePanelText();
  const common = useCommonText();
  const describe = useErrorMessage();
  const fieldName = useFieldName();
  const language = useLanguage();
  const store = useEditorStore();
  const { message } = App.useApp();
  const { newest, specOf } = useCatalog();
  const { scope, name, version } = task.template;
  const [wanted, setWanted] = useState(false);
  const versions = useQuery({ ...jobTemplateVersionsQuery(useProject().name, scope, name), enabled: wanted });
  const latest = newest.find((each) => each.scope === scope && each.name === name);

  function pin(template: JobTemplate) {
    if (template.version === version) return;
    const spec = shownSpec(template, language);
    const { graph, dropped } = repin(graphOf(store.getState()), task.id, template.version, spec, accepts);
    store.getState().edit(() => graph);
    const lost = dropped.map((each) => `${each.task.name} › ${fieldName(each.field, specOf(each.task.template))}`);
    if (lost.length)
      void message.warning(t("version.dropped", { version: template.version, fields: lost.join(", ") }), 10);
    else void message.success(t("version.kept", { version: template.version }));
  }

  const items = versions.data?.map((each) => ({
    key: each.version,
    label: `v${each.version}`,
    onClick: () => pin(each),
  })) ?? [{ key: "waiting", disabled: true, label: versions.error ? describe(versions.error) : common("loading") }];
  return (
    <>
      <Dropdown
        trigger={["click"]}
        autoFocus
        disabled={store.getState().readOnly}
        menu={{ items, selectedKeys: [String(version)], style: { maxHeight: 280, overflow: "auto" } }}
        onOpenChange={() => setWanted(true)}
      >
        <Button type="text" size="small" className={styles.source} aria-label={t("version.label", { version })}>
          v{version} <DownOutlined aria-hidden />
        </Button>
      </Dropdown>
      {latest && latest.version > version && (
        <Button type="link" size="small" className={styles.upgrade} onClick={() => pin(latest)}>
          {t("version.upgrade", { version: latest.version })}
        </Button>
      )}
    </>
  );
}
