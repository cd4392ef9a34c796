import { apiUrl } from "@/api/client";
import { Section } from "@/ui/Page";
import { useRunPage } from "../context";
import type { RunView } from "../model/types";
import { isInternal } from "../model/values";
import { ArtifactRow, type Entry, ValueList } from "../panel/ValueList";
import { useText } from "../text";
import styles from "./tabs.module.css";

/** Annotations that carry the programs of a translated pipeline's tasks. The Workflow's YAML has them. */
const PROGRAMS = "cubeyard/source-";

export function RunValues({ view }: { view: RunView }) {
  const t = useText();
  const { fromCode } = useRunPage();
  const { artifacts } = view.outputs;
  const parameters = view.outputs.parameters.filter(({ name }) => !fromCode || !isInternal(name));
  const entries = (values: Record<string, string>): Entry[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  const about = [
    { name: t("values.id"), value: view.id },
    { name: t("values.trace"), value: view.trace_id },
    { name: t("values.cluster"), value: view.cluster },
    ...(view.group ? [{ name: t("values.group"), value: view.group }] : []),
    ...entries(view.labels),
    ...entries(view.annotations).filter(({ name }) => !name.startsWith(PROGRAMS)),
  ];
  return (
    <div className={styles.sheet}>
      <div className={styles.sections}>
        <Section title={t("values.parameters")}>
          <ValueList entries={entries(view.parameters)} empty={t("values.noParameters")} />
        </Section>
        <Section title={t("values.outputs")}>
          <ValueList
            json={fromCode}
            entries={parameters}
            empty={artifacts.length ? undefined : t("values.noOutputs")}
          />
          {artifacts.map((artifact) => (
            <ArtifactRow
              key={artifact.name}
              artifact={artifact}
              href={apiUrl("/api/v1/runs/{run}/artifacts/{name}", { run: view.id, name: artifact.name })}
            />
          ))}
        </Section>
        <Section title={t("values.about")}>
          <ValueList entries={about} />
        </Section>
      </div>
    </div>
  );
}
