import { StarFilled } from "@ant-design/icons";
import { Table, type TableColumnsType, type TableColumnType, type TableProps } from "antd";
import { useMemo, type ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useAddress } from "@/ui/address";
import { Duration } from "@/ui/time";
import { StateMark } from "./marks";
import { formatParameter, formatScore, namesIn, own, type Score, type Study, type Trial } from "./model";
import { sorted } from "./selecting";
import styles from "./studies.module.css";
import { useText } from "./text";

const PAGE_SIZE = 25;
const OTHER_METRICS = 6;

interface TrialTableProps {
  study: Study;
  trials: Trial[];
  /** Those that pass the filters. */
  shown: Trial[];
  onOpen: (trial: number) => void;
}

export function TrialTable({ study, trials, shown, onOpen }: TrialTableProps) {
  const t = useText();
  const [address, change] = useAddress();
  const { objectives, project, outside } = study;
  const order = address.get("sort") ?? "-number";
  const [descending, key] = [order.startsWith("-"), order.replace(/^-/, "")];
  const rows = useMemo(() => sorted(shown, key, descending, objectives), [shown, key, descending, objectives]);
  const [parameters, metrics] = useMemo(() => [namesIn(trials, "parameters"), namesIn(trials, "metrics")], [trials]);
  const others = metrics.filter((name) => !objectives.some(({ metric }) => metric === name)).slice(0, OTHER_METRICS);
  const page = Math.min(Math.max(1, Math.floor(Number(address.get("page"))) || 1), Math.ceil(rows.length / PAGE_SIZE));
  const bestLabel = t(objectives.length > 1 ? "trials.onFront" : "best.trial");

  const sortable = (
    by: string,
    title: string,
    render: (trial: Trial) => ReactNode,
    first: "ascend" | "descend" = "ascend",
  ): TableColumnType<Trial> => {
    const second = first === "ascend" ? "descend" : "ascend";
    return {
      key: by,
      title: (
        <span className={styles.cell} title={title}>
          {title}
        </span>
      ),
      render: (_, trial) => render(trial),
      sorter: true,
      sortDirections: [first, second, first], // the third keeps it from becoming unsorted
      sortOrder: by === key ? (descending ? "descend" : "ascend") : null,
    };
  };
  const score = (value: Score, final: boolean) => (
    <span className={final ? "numeric" : "numeric quiet"} title={String(value ?? "")}>
      {formatScore(value)}
    </span>
  );
  const numbered = ({ number }: Trial) => (
    <button type="button" className={styles.number} aria-label={t("trial", { number })} onClick={() => onOpen(number)}>
      #{number}
      {study.best.includes(number) && <StarFilled aria-label={bestLabel} title={bestLabel} />}
    </button>
  );
  const columns: TableColumnsType<Trial> = [
    { ...sortable("number", t("trials.number"), numbered), fixed: "start", width: 92 },
    { key: "state", title: t("stateColumn"), width: 120, render: (_, { state }) => <StateMark state={state} /> },
    ...objectives.map(({ metric, direction }, index) => ({
      ...sortable(
        `metrics.${metric}`,
        metric,
        ({ values, state }) => score(values[index], state === "succeeded"),
        direction === "minimize" ? "ascend" : "descend",
      ),
      className: styles.objective,
    })),
    ...parameters.map((name) =>
      sortable(`parameters.${name}`, name, ({ parameters }) => (
        <code className={styles.cell} title={own(parameters, name)}>
          {formatParameter(own(parameters, name) ?? "–")}
        </code>
      )),
    ),
    ...others.map((name) => sortable(`metrics.${name}`, name, ({ metrics }) => score(own(metrics, name), false))),
    ...(trials.some(({ last_step }) => last_step !== null)
      ? [sortable("step", t("trials.step"), ({ last_step }) => <span className="numeric">{last_step ?? "–"}</span>)]
      : []),
    sortable("duration", t("duration"), (trial) => <Duration from={trial.started_at} to={trial.finished_at} />),
  ];
  if (trials.some(({ cause }) => cause)) {
    const render = (_: unknown, { cause }: Trial) => (
      <span className={`${styles.cell} ${styles.filling} quiet`} title={cause ?? undefined}>
        {cause}
      </span>
    );
    columns.push({ key: "cause", title: t("trials.cause"), render });
  }
  if (!outside) {
    const render = (_: unknown, { run_id: run, number }: Trial) =>
      run ? (
        <Link className="mono" to={paths.run(project, run)} aria-label={t("trials.runOf", { number })}>
          {run.slice(0, 8)}
        </Link>
      ) : (
        <span className="quiet">{t("trials.deleted")}</span>
      );
    columns.push({ key: "run", title: t("run"), fixed: "end", width: 104, render });
  }

  const turn: TableProps<Trial>["onChange"] = ({ current }, _, sorter, { action }) => {
    const [by] = [sorter].flat();
    if (action === "sort")
      change({ sort: `${by?.order === "descend" ? "-" : ""}${String(by?.columnKey)}`, page: null });
    else change({ page: current === 1 ? null : String(current) });
  };
  return (
    <Table
      rowKey="number"
      size="small"
      aria-label={t("trials.title")}
      className={`padded ${styles.trials}`}
      scroll={{ x: "max-content" }}
      showSorterTooltip={false}
      columns={columns}
      dataSource={rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
      pagination={{
        current: page,
        total: rows.length,
        pageSize: PAGE_SIZE,
        hideOnSinglePage: true,
        showSizeChanger: false,
        showTotal: (count) => t("trialCount", { count }),
      }}
      onChange={turn}
    />
  );
}
