import { DiffOutlined } from "@ant-design/icons";
import { Select, Switch } from "antd";
import type { CSSProperties } from "react";
import { useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import styles from "@/results/compare.module.css";
import { Group, MetricRow, ParameterRow } from "@/results/comparisonRows";
import { useText as useResultsText } from "@/results/text";
import { useAddress } from "@/ui/address";
import { formatBytes } from "@/ui/format";
import { Page, Toolbar } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { Aliases, VersionLink } from "./marks";
import { type Comparison, MOST_COMPARED, useComparison, useVersions } from "./queries";
import { useText } from "./text";
import { measured, tensorText, useFrameworkName } from "./wording";

interface Row<Value> {
  name: string;
  values: (Value | null)[];
  differs: boolean;
}

export function ComparePage() {
  const [t, results, project] = [useText(), useResultsText(), useProject().name];
  const { model = "" } = useParams();
  const [address, change] = useAddress();
  const chosen = [...new Set(address.getAll("version"))];
  const onlyDifferences = address.get("show") === "differences";
  const [versions, comparison] = [useVersions(model), useComparison(model, chosen)];
  return (
    <Page
      title={t("compare.verb")}
      trail={[
        { label: useAppText()("models"), to: paths.models(project) },
        { label: model, to: paths.model(project, model) },
      ]}
    >
      <Toolbar>
        <Select
          mode="multiple"
          className={styles.adder}
          aria-label={t("versions")}
          placeholder={t("versions")}
          maxCount={MOST_COMPARED}
          value={chosen}
          options={versions.data?.items.map(({ number }) => ({ value: String(number), label: `v${number}` }))}
          onChange={(version) => change({ version }, { push: true })}
        />
        <label className={styles.switch}>
          <Switch
            size="small"
            checked={onlyDifferences}
            onChange={(on) => change({ show: on ? "differences" : null })}
          />
          {results("compare.onlyDifferences")}
        </label>
      </Toolbar>
      {chosen.length ? (
        <Loaded query={comparison}>
          {(found) => <Compared model={model} comparison={found} onlyDifferences={onlyDifferences} />}
        </Loaded>
      ) : (
        <div className="panel">
          <Empty icon={<DiffOutlined />} title={t("compare.how", { most: MOST_COMPARED })} />
        </div>
      )}
    </Page>
  );
}

function Compared({
  model,
  comparison,
  onlyDifferences,
}: {
  model: string;
  comparison: Comparison;
  onlyDifferences: boolean;
}) {
  const [t, results, frameworkName] = [useText(), useResultsText(), useFrameworkName()];
  const { versions, metrics } = comparison;
  const isShown = ({ differs }: Row<unknown>) => differs || !onlyDifferences;
  const groups: [string, Row<string>[]][] = [
    [t("compare.runParameters"), comparison.parameters],
    [t("compare.taskParameters"), comparison.task_parameters],
    [t("inputs"), worded(comparison.inputs, tensorText)],
    [t("outputs"), worded(comparison.outputs, tensorText)],
    [t("files.title"), worded(comparison.files, ({ size, sha256 }) => `${formatBytes(size)} · ${sha256.slice(0, 12)}`)],
  ];
  function note(rows: Row<unknown>[]) {
    const count = rows.length - rows.filter(isShown).length;
    return count > 0 && results("compare.allEqual", { count });
  }
  return (
    <div className={`panel ${styles.scroller}`} tabIndex={0}>
      <table
        className={styles.table}
        aria-label={t("compare.verb")}
        style={{ "--runs": versions.length } as CSSProperties}
      >
        <thead>
          <tr>
            <td />
            {versions.map((version, place) => (
              <th key={place} scope="col">
                <div className={styles.run}>
                  {version.model !== model && version.model}
                  <VersionLink version={version} />
                  <Aliases aliases={version.aliases} />
                </div>
                <div className={styles.about}>
                  <span>{frameworkName(version.framework)}</span>
                  <Time at={version.created_at} />
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <Group
          title={results("metrics")}
          note={metrics.length ? note(metrics) : t("compare.noMetrics")}
          width={versions.length}
        >
          {worded(metrics, measured)
            .filter(isShown)
            .map((metric) => (
              <MetricRow key={metric.name} metric={metric} />
            ))}
        </Group>
        {groups.map(
          ([title, rows]) =>
            rows.length > 0 && (
              <Group key={title} title={title} note={note(rows)} width={versions.length}>
                {rows.filter(isShown).map((row) => (
                  <ParameterRow key={row.name} parameter={row} />
                ))}
              </Group>
            ),
        )}
      </table>
    </div>
  );
}

function worded<Value, Shown>(rows: Row<Value>[], word: (value: Value) => Shown): Row<Shown>[] {
  return rows.map((row) => ({ ...row, values: row.values.map((value) => (value === null ? null : word(value))) }));
}
