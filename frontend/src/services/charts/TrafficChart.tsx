import dayjs from "dayjs";
import { useMemo } from "react";
import { Chart } from "@/ui/Chart";
import { formatInstant } from "@/ui/time";
import { revisionName } from "../wording";
import { colourOf, type Figure, formatFigure, pointsOf, topOf, type Traffic } from "./lines";

const [MINUTE, DAY] = [60_000, 86_400_000];

export default function TrafficChart({ traffic, figure, label }: { traffic: Traffic; figure: Figure; label: string }) {
  const option = useMemo(() => {
    const { revisions } = traffic;
    const [min, max] = [Date.parse(traffic.since), Date.parse(traffic.until)];
    const clock = max - min > 2 * DAY ? "MM-DD" : max - min < 4 * MINUTE ? "HH:mm:ss" : "HH:mm";
    function describe([hovered]: { dataIndex: number }[]) {
      const points = revisions.map((revision) => revision.points[hovered?.dataIndex ?? 0]);
      const lines = revisions.map(
        (each, at) => `${revisionName(each)}  ${formatFigure(figure, points[at]?.[figure] ?? null)}`,
      );
      return [points[0] && formatInstant(points[0].at), ...lines].join("\n");
    }
    return {
      grid: { top: 12, right: 16, bottom: 28, left: 58 },
      xAxis: {
        type: "time",
        min,
        max,
        splitNumber: 3,
        axisLabel: { formatter: (at: number) => dayjs(at).format(clock), hideOverlap: true },
      },
      yAxis: {
        type: "value",
        min: 0,
        max: ({ max }: { max: number }) => topOf(figure, max),
        splitNumber: 3,
        axisLine: { show: false },
        axisLabel: { formatter: (value: number) => (value ? formatFigure(figure, value) : "0") },
      },
      tooltip: { trigger: "axis", formatter: describe },
      series: revisions.map(({ number, points }) => ({
        type: "line",
        color: colourOf(number),
        symbol: "circle",
        showAllSymbol: true,
        lineStyle: { width: 1.75 },
        areaStyle: figure === "requests_per_second" ? { opacity: 0.1 } : undefined,
        data: pointsOf(points, figure),
      })),
    };
  }, [traffic, figure]);
  return <Chart option={option} label={label} height={180} />;
}
