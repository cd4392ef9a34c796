import { DownloadOutlined, FileTextOutlined, RollbackOutlined } from "@ant-design/icons";
import { App, Button, Popconfirm, Segmented, Select, Tooltip } from "antd";
import { lazy, Suspense, useState } from "react";
import { useCan } from "@/app/session";
import { useReportError } from "@/ui/errors";
import { Empty, Loaded, Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { ChangeList } from "./ChangeList";
import { useDiff, useExportUrl, useRestore, useYaml, type VersionSummary } from "./queries";
import { useText } from "./text";
import styles from "./versions.module.css";

const TextDiff = lazy(() => import("./TextDiff"));

interface VersionComparisonProps {
  pipelineId: number;
  version: VersionSummary;
  versions: VersionSummary[];
  /** Not all versions are loaded yet. */
  hasOlder: boolean;
  newest: number;
  onRestored: (version: number) => void;
}

/** Versions can be deleted, which leaves gaps. */
function numberBefore(number: number, versions: VersionSummary[]): number | undefined {
  const earlier = versions.map((each) => each.number).filter((each) => each < number);
  return earlier.length ? Math.max(...earlier) : undefined;
}

/** One version, and how it differs from any other. */
export function VersionComparison({
  pipelineId,
  version,
  versions,
  hasOlder,
  newest,
  onRestored,
}: VersionComparisonProps) {
  const t = useText();
  const { number } = version;
  const [view, setView] = useState<"changes" | "yaml">("changes");
  const [choice, setChoice] = useState<{ of: number; base: number }>();
  const base =
    choice?.of === number ? choice.base : (numberBefore(number, versions) ?? (hasOlder ? number - 1 : undefined));
  const unfinished = versions.find((each) => !each.runnable && [number, base].includes(each.number));
  const exportUrl = useExportUrl(pipelineId, number);

  function content() {
    if (base === undefined) {
      return <Empty icon={<FileTextOutlined />} title={t("versions.first")} description={t("versions.firstHelp")} />;
    }
    if (view === "changes") return <Changes pipelineId={pipelineId} base={base} version={number} />;
    if (unfinished) return <Empty title={t("version.noYaml", { version: unfinished.number })} />;
    return <YamlDiff pipelineId={pipelineId} base={base} version={number} />;
  }

  return (
    <section className={styles.comparison}>
      <header className={styles.top}>
        <div className={styles.topTitle}>
          <h2>{t("version.numbered", { version: number })}</h2>
          <span className="quiet">{version.note || t("tasks", { count: version.task_count })}</span>
        </div>
        <Tooltip title={!version.runnable && t("version.noYaml", { version: number })}>
          <Button icon={<DownloadOutlined aria-hidden />} href={exportUrl} download disabled={!version.runnable}>
            {t("version.export")}
          </Button>
        </Tooltip>
        {number !== newest && (
          <RestoreButton pipelineId={pipelineId} version={number} newest={newest} onRestored={onRestored} />
        )}
      </header>
      {newest > 1 && (
        <div className={styles.controls}>
          <span className="quiet">{t("versions.since")}</span>
          <Select
            showSearch
            aria-label={t("versions.since")}
            placeholder={t("versions.choose")}
            style={{ width: 160 }}
            value={base}
            onChange={(chosen) => setChoice({ of: number, base: chosen })}
            options={Array.from({ length: newest }, (_, index) => newest - index)
              .filter((each) => each !== number)
              .map((value) => ({ value, label: t("version.numbered", { version: value }) }))}
          />
          <Segmented
            value={view}
            onChange={setView}
            options={[
              { value: "changes", label: t("versions.changes") },
              { value: "yaml", label: "YAML" },
            ]}
          />
        </div>
      )}
      <div className={styles.differences}>{content()}</div>
    </section>
  );
}

function RestoreButton(
  props: Pick<VersionComparisonProps, "pipelineId" | "newest" | "onRestored"> & { version: number },
) {
  const { pipelineId, version, newest, onRestored } = props;
  const [t, common] = [useText(), useCommonText()];
  const mayRestore = useCan("developer");
  const { message } = App.useApp();
  const report = useReportError();
  const restore = useRestore(pipelineId);

  async function confirm() {
    const saved = await restore.mutateAsync({ version, newest });
    const made = saved.version.number;
    void message.success(t(saved.created ? "versions.restored" : "versions.alreadySame", { version, made }));
    onRestored(made);
  }

  return (
    <Popconfirm
      title={t("versions.confirmRestore", { version })}
      description={t("versions.restoreHelp", { made: newest + 1 })}
      okText={t("versions.confirm")}
      cancelText={common("cancel")}
      placement="bottomRight"
      disabled={!mayRestore}
      onConfirm={() => confirm().catch(report)}
    >
      <Button
        type="primary"
        icon={<RollbackOutlined aria-hidden />}
        disabled={!mayRestore}
        title={mayRestore ? undefined : common("needsDeveloper")}
      >
        {t("versions.restore")}
      </Button>
    </Popconfirm>
  );
}

interface Pair {
  pipelineId: number;
  base: number;
  version: number;
}

function Changes({ pipelineId, base, version }: Pair) {
  return <Loaded query={useDiff(pipelineId, base, version)}>{(diff) => <ChangeList diff={diff} />}</Loaded>;
}

/** An export carries the drawing as one packed line, which differs each time and tells a reader nothing. */
function readable(yaml: string): string {
  return yaml.replace(/^( +cubeyard\/graph: ).+$/m, "$1…");
}

function YamlDiff({ pipelineId, base, version }: Pair) {
  const t = useText();
  const [older, newer] = [useYaml(pipelineId, base), useYaml(pipelineId, version)];
  const compare = (before: string, after: string) =>
    before === after ? (
      <Empty title={t("changes.none")} />
    ) : (
      <Suspense fallback={<Loading />}>
        <div className="panel">
          <TextDiff before={before} after={after} language="yaml" label="YAML" />
        </div>
      </Suspense>
    );
  return (
    <Loaded query={older}>
      {(before) => <Loaded query={newer}>{(after) => compare(readable(before), readable(after))}</Loaded>}
    </Loaded>
  );
}
