import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { Card } from "@/results/Card";
import { Chart } from "@/ui/Chart";
import { Loaded } from "@/ui/states";
import { formatScore, type Study } from "../model";
import { useCurves } from "../queries";
import { useText } from "../text";
import styles from "./charts.module.css";
import { COLOURS } from "./look";
import { countAxis, GRID, HEIGHT, Legend, Nothing, useLogarithmic, useObjective, valueAxis } from "./parts";

type Curves = Schemas["TrialCurves"];

const LINES_IN_A_TOOLTIP = 8;

interface CurvesCardProps {
  study: Study;
  version: number;
  /** The one trial to show. */
  only?: number;
  onOpen?: (trial: number) => void;
}

export function CurvesCard({ study, version, only, onOpen }: CurvesCardProps) {
  const t = useText();
  const [index, chooser] = useObjective(study.objectives, t("charts.objective"));
  const [logarithmic, scale] = useLogarithmic();
  const objective = study.objectives[index];
  const query = useCurves(study.id, version, {
    metric: objective?.metric,
    trial: only === undefined ? undefined : [only],
  });
  const lowFirst = objective?.direction !== "maximize";
  return (
    <Card
      title={t("curves.title")}
      actions={
        <div className={styles.tools}>
          {chooser}
          {scale}
        </div>
      }
    >
      <Loaded query={query}>
        {(data) =>
          data.curves.length ? (
            <Lines {...{ data, logarithmic, lowFirst, onOpen }} best={study.best} alone={only !== undefined} />
          ) : (
            <Nothing>
              {t("curves.none")} <code>::metrics:: step=1 {objective?.metric}=0.5</code>
            </Nothing>
          )
        }
      </Loaded>
    </Card>
  );
}

interface LinesProps extends Pick<CurvesCardProps, "onOpen"> {
  data: Curves;
  best: number[];
  logarithmic: boolean;
  lowFirst: boolean;
  alone: boolean;
}

function Lines({ data: { metric, curves, total }, best, logarithmic, lowFirst, alone, onOpen }: LinesProps) {
  const t = useText();
  const kinds = useMemo(
    () =>
      curves.map(({ number, state }) =>
        best.includes(number) ? "best" : state === "succeeded" || state === "running" ? state : "other",
      ),
    [curves, best],
  );
  const option = useMemo(() => {
    function describe([hovered]: { axisValue: number }[]) {
      const step = hovered?.axisValue ?? 0;
      const found = curves.flatMap(({ number, steps, values }) => {
        const value = values[steps.indexOf(step)];
        return value == null ? [] : [{ number, value }];
      });
      found.sort((one, other) => (lowFirst ? one.value - other.value : other.value - one.value));
      const rows = found.slice(0, LINES_IN_A_TOOLTIP).map(({ number, value }) => `#${number}  ${formatScore(value)}`);
      return [`${t("curves.step")} ${step}`, ...rows, ...(found.length > rows.length ? ["…"] : [])].join("\n");
    }
    const series = curves.map(({ steps, values }, index) => {
      const kind = kinds[index] ?? "other";
      const strong = alone || kind === "best" || kind === "running";
      return {
        type: "line",
        data: steps.map((step, at) => [step, logarithmic && (values[at] ?? 0) <= 0 ? null : values[at]]),
        color: COLOURS[kind],
        symbol: steps.length === 1 ? "circle" : "none",
        triggerLineEvent: true,
        lineStyle: { width: strong ? 2 : 1.25, opacity: strong ? 1 : 0.45 },
        emphasis: { disabled: true },
        z: strong ? 4 : 2,
      };
    });
    return {
      grid: GRID,
      xAxis: { ...countAxis(t("curves.step")), min: "dataMin", max: "dataMax" },
      yAxis: { ...valueAxis(metric, logarithmic), nameGap: 44 },
      tooltip: { trigger: "axis", formatter: describe },
      series,
    };
  }, [curves, kinds, metric, logarithmic, lowFirst, alone, t]);
  const names = {
    best: t("best.title"),
    succeeded: t("state.succeeded"),
    running: t("state.running"),
    other: t("curves.cutShort"),
  };
  return (
    <>
      <Chart
        option={option}
        label={t("curves.label", { metric, count: curves.length })}
        height={HEIGHT}
        onPick={({ seriesIndex = -1 }) => curves[seriesIndex] && onOpen?.(curves[seriesIndex].number)}
      />
      {!alone && (
        <Legend
          entries={(["best", "succeeded", "running", "other"] as const).map(
            (kind) => kinds.includes(kind) && [names[kind], COLOURS[kind], "line"],
          )}
          note={total > curves.length ? t("curves.some", { shown: curves.length, total }) : undefined}
        />
      )}
    </>
  );
}
