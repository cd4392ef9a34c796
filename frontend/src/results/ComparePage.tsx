import { DiffOutlined } from "@ant-design/icons";
import { Button, Select, Switch } from "antd";
import { useMemo, useState } from "react";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { runTitle } from "@/ui/format";
import { Page, Section, Toolbar } from "@/ui/Page";
import { PhaseIcon } from "@/ui/Phase";
import { Empty, ErrorBoundary, Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import styles from "./compare.module.css";
import { ComparisonTable, distinctNames } from "./ComparisonTable";
import { CsvButton } from "./CsvButton";
import { ComparedCurves } from "./curves/ComparedCurves";
import { MOST_COMPARED, useComparison, useRocCurves, useRunsNamed, type Comparison } from "./queries";
import { curvesOf, RocChart, seriesColour } from "./RocChart";
import { useText } from "./text";

export function ComparePage() {
  const t = useText();
  const project = useProject().name;
  const navigate = useNavigate();
  const [search, change] = useAddress();
  const runs = [...new Set(search.getAll("run"))];
  const onlyDifferences = search.get("show") === "differences";
  const read = () => unwrap(api.GET("/api/v1/comparison.csv", { params: { query: { run: runs } }, parseAs: "blob" }));

  return (
    <Page
      title={t("compare.title")}
      trail={[{ label: t("compare.runs"), to: paths.runs(project) }]}
      actions={<CsvButton fileName="comparison.csv" read={read} disabled={!runs.length} />}
    >
      <Toolbar>
        <RunAdder chosen={runs} onAdd={(id) => change({ run: [...runs, id] }, { push: true })} />
        <label className={styles.switch}>
          <Switch
            size="small"
            checked={onlyDifferences}
            onChange={(on) => change({ show: on ? "differences" : null })}
          />
          {t("compare.onlyDifferences")}
        </label>
      </Toolbar>
      {runs.length ? (
        <Compared runs={runs} onlyDifferences={onlyDifferences} onChange={(run) => change({ run }, { push: true })} />
      ) : (
        <div className="panel">
          <Empty icon={<DiffOutlined />} title={t("compare.choose")} description={t("compare.chooseHow")}>
            <Button type="primary" onClick={() => void navigate(paths.runs(project))}>
              {t("compare.toList")}
            </Button>
          </Empty>
        </div>
      )}
    </Page>
  );
}

function Compared(props: { runs: string[]; onlyDifferences: boolean; onChange: (runs: string[]) => void }) {
  return (
    <Loaded query={useComparison(props.runs)}>
      {(comparison) => (
        <>
          <ComparisonTable
            comparison={comparison}
            onlyDifferences={props.onlyDifferences}
            onRemove={(id) => props.onChange(comparison.runs.map((run) => run.id).filter((each) => each !== id))}
          />
          <ErrorBoundary>
            <ComparedCurves runs={comparison.runs} />
          </ErrorBoundary>
          <ErrorBoundary>
            <OverlaidCurves runs={comparison.runs} />
          </ErrorBoundary>
        </>
      )}
    </Loaded>
  );
}

function OverlaidCurves({ runs }: { runs: Comparison["runs"] }) {
  const t = useText();
  const found = useRocCurves(runs);
  const curves = useMemo(() => {
    const names = distinctNames(runs);
    return found.flatMap((all, place) => {
      const tasks = all.filter((task) => task.visualizations.length);
      return tasks.flatMap(({ task, visualizations }) =>
        curvesOf(visualizations).map((curve) => ({
          ...curve,
          name: [names[place], tasks.length > 1 && task, curve.name].filter(Boolean).join(" · "),
          colour: seriesColour(place),
        })),
      );
    });
  }, [found, runs]);
  if (!curves.length) return null;
  return (
    <Section title={t("compare.curves")}>
      <div className={styles.curves}>
        <RocChart curves={curves} height={440} />
      </div>
    </Section>
  );
}

function RunAdder({ chosen, onAdd }: { chosen: string[]; onAdd: (id: string) => void }) {
  const t = useText();
  const [typed, setTyped] = useState("");
  const [open, setOpen] = useState(false);
  const found = useRunsNamed(useProject().name, typed, open);
  const others = (found.data?.items ?? []).filter((run) => !chosen.includes(run.id));
  return (
    <Select<string | null>
      className={styles.adder}
      aria-label={t("compare.add")}
      placeholder={t("compare.add")}
      value={null}
      disabled={chosen.length >= MOST_COMPARED}
      loading={found.isFetching}
      showSearch={{ filterOption: false, searchValue: typed, onSearch: setTyped }}
      onOpenChange={setOpen}
      onChange={(id) => id && onAdd(id)}
      notFoundContent={found.isPending ? null : t("compare.noMatch")}
      options={others.map((run) => ({
        value: run.id,
        label: (
          <span className={styles.candidate}>
            <PhaseIcon phase={run.phase} />
            <span className="truncate">{runTitle(run)}</span>
            <Time at={run.created_at} />
          </span>
        ),
      }))}
    />
  );
}
