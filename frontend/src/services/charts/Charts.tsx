import { LineChartOutlined } from "@ant-design/icons";
import { Button, Segmented, Table, type TableColumnsType } from "antd";
import { lazy, type ReactNode, Suspense } from "react";
import { formatNumber } from "@/monitoring/amounts";
import { useAddress } from "@/ui/address";
import { Section } from "@/ui/Page";
import { secondsText } from "@/ui/SecondsInput";
import { Empty, Loaded, Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { RevisionMark } from "../marks";
import { type Service, useTraffic } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";
import { type Figure, formatFigure, type Traffic } from "./lines";

const TrafficChart = lazy(() => import("./TrafficChart"));
const SPANS = [120, 900, 3600, 21_600, 86_400, 604_800];
const USUAL_SPAN = 900;
const QUANTILES = ["p50", "p95", "p99"] as const;

export function Charts({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const [address, change] = useAddress();
  const span = SPANS.find((each) => String(each) === address.get("span")) ?? USUAL_SPAN;
  const spans = (
    <Segmented
      size="small"
      aria-label={t("charts.span")}
      value={span}
      options={SPANS.map((value) => ({ value, label: secondsText(common, value) }))}
      onChange={(chosen) => change({ span: String(chosen) })}
    />
  );
  const empty = (
    <Empty icon={<LineChartOutlined />} title={t("charts.empty")} description={t("charts.emptyHelp")}>
      <Button onClick={() => change({ tab: "playground" }, { push: true })}>{t("charts.try")}</Button>
    </Empty>
  );
  return (
    <Section title={t("charts.title")} actions={spans}>
      <Loaded query={useTraffic(service, span)}>
        {(traffic) => (traffic.revisions.length ? <Figures traffic={traffic} /> : empty)}
      </Loaded>
    </Section>
  );
}

function Figures({ traffic }: { traffic: Traffic }) {
  const t = useText();
  const [address, change] = useAddress();
  const quantile = QUANTILES.find((each) => each === address.get("latency")) ?? "p95";
  const chart = (title: string, figure: Figure, choice?: ReactNode) => (
    <figure>
      <figcaption>
        {title}
        {choice}
      </figcaption>
      <TrafficChart traffic={traffic} figure={figure} label={title} />
    </figure>
  );
  const quantiles = (
    <Segmented
      size="small"
      aria-label={t("charts.quantile")}
      value={quantile}
      options={[...QUANTILES]}
      onChange={(latency) => change({ latency })}
    />
  );
  return (
    <>
      <Suspense fallback={<Loading />}>
        <div className={styles.charts}>
          {chart(t("charts.rate"), "requests_per_second")}
          {chart(t("charts.latency"), `${quantile}_ms`, quantiles)}
          {chart(t("charts.errorRate"), "error_percent")}
        </div>
      </Suspense>
      <Totals revisions={traffic.revisions} />
    </>
  );
}

/** It is the charts' legend too, and their figures for those who cannot see them. */
function Totals({ revisions }: Pick<Traffic, "revisions">) {
  const t = useText();
  type Row = (typeof revisions)[number];
  const figure = { align: "right", className: "numeric" } as const;
  const columns: TableColumnsType<Row> = [
    {
      key: "revision",
      title: t("revision"),
      width: "22%",
      render: (_, each) => <RevisionMark number={each.number}>{each.model}</RevisionMark>,
    },
    ...(["requests", "errors", "refused", "shed"] as const).map((key) => ({
      ...figure,
      key,
      title: <span title={t(`charts.${key}Help`)}>{t(`charts.${key}`)}</span>,
      render: (_: unknown, { total }: Row) => formatNumber(total[key]),
    })),
    ...QUANTILES.map((key) => ({
      ...figure,
      key,
      title: key,
      render: (_: unknown, { total }: Row) => formatFigure(`${key}_ms`, total[`${key}_ms`]),
    })),
  ];
  return (
    <Table
      size="small"
      rowKey="number"
      className="padded"
      tableLayout="fixed"
      scroll={{ x: 880 }}
      columns={columns}
      dataSource={revisions.toReversed()}
      pagination={false}
    />
  );
}
