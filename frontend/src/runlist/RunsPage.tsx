import { ExperimentOutlined, PlayCircleOutlined, SearchOutlined, UploadOutlined } from "@ant-design/icons";
import { Button, Tooltip } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { CsvButton } from "@/results/CsvButton";
import { useAddress } from "@/ui/address";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { asQuery, useExperiments, useRuns, type Run } from "./queries";
import { filterIn, hasFilters, NO_FILTERS, RunFilters } from "./RunFilters";
import { PagedRuns } from "./RunTable";
import { SelectionBar } from "./SelectionBar";
import { SubmitDialog } from "./SubmitDialog";
import { useText } from "./text";

const PAGE_SIZE = 25;

export function RunsPage() {
  const t = useText();
  const common = useCommonText();
  const project = useProject().name;
  const mayChange = useCan("developer");
  const navigate = useNavigate();
  const [search, change] = useAddress();
  const [submitting, setSubmitting] = useState(false);
  const [picked, setPicked] = useState<Run[]>([]);
  const filter = filterIn(search, project);
  const cursor = search.get("cursor") ?? undefined;
  const runs = useRuns(filter, cursor, PAGE_SIZE);
  const experiment = useExperiments(project).data?.find(({ name }) => name === filter.experiment);
  // A selection outlasts paging and filtering, and those on this page are known afresh.
  const selected = picked.map((run) => runs.data?.items.find(({ id }) => id === run.id) ?? run);
  const readCsv = () => unwrap(api.GET("/api/v1/runs.csv", { params: { query: asQuery(filter) }, parseAs: "blob" }));

  const submit = (
    <Tooltip title={!mayChange && common("needsDeveloper")}>
      <Button icon={<UploadOutlined aria-hidden />} disabled={!mayChange} onClick={() => setSubmitting(true)}>
        {t("submit.open")}
      </Button>
    </Tooltip>
  );

  function empty() {
    const clear = (label: string) => <Button onClick={() => change(NO_FILTERS)}>{label}</Button>;
    if (experiment?.run_count === 0) {
      return (
        <Empty icon={<ExperimentOutlined />} title={t("noneInExperiment")} description={t("noneInExperimentHow")}>
          {clear(t("allRuns"))}
        </Empty>
      );
    }
    if (hasFilters(search))
      return (
        <Empty icon={<SearchOutlined />} title={t("noMatch")}>
          {clear(t("filter.clear"))}
        </Empty>
      );
    return (
      <Empty icon={<PlayCircleOutlined />} title={t("none")} description={t("noneHow")}>
        <Button type="primary" onClick={() => void navigate(paths.pipelines(project))}>
          {t("toPipelines")}
        </Button>
      </Empty>
    );
  }

  return (
    <Page
      title={experiment?.name ?? t("runs")}
      trail={experiment && [{ label: t("experiments.title"), to: paths.experiments(project) }]}
      description={experiment?.description}
      actions={
        <>
          <CsvButton fileName="runs.csv" read={readCsv} disabled={!runs.data?.items.length} />
          {submit}
        </>
      }
    >
      <RunFilters filter={filter} active={hasFilters(search)} onChange={change} />
      <div className="panel">
        <PagedRuns
          runs={runs}
          cursor={cursor}
          onCursor={(next) => change({ cursor: next }, { push: true })}
          empty={empty()}
          selection={{
            columnWidth: 44,
            preserveSelectedRowKeys: true,
            selectedRowKeys: selected.map(({ id }) => id),
            onChange: (_, rows) => setPicked(rows),
            getCheckboxProps: ({ name }) => ({ "aria-label": t("select", { name }) }),
            getTitleCheckboxProps: () => ({ "aria-label": t("selectAll") }),
          }}
        />
      </div>
      {selected.length > 0 && <SelectionBar runs={selected} onClear={() => setPicked([])} />}
      {submitting && <SubmitDialog experiment={filter.experiment} onClose={() => setSubmitting(false)} />}
    </Page>
  );
}
