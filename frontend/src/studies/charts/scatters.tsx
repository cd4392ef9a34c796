import { ScatterChart } from "echarts/charts";
import { use as register } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { memo, useMemo } from "react";
import { Card } from "@/results/Card";
import { Chart } from "@/ui/Chart";
import { finite, formatParameter, formatScore, records, type Objective, type Trial } from "../model";
import { useText } from "../text";
import styles from "./charts.module.css";
import { COLOURS } from "./look";
import { countAxis, GRID, HEIGHT, Legend, Nothing, useLogarithmic, useObjective, valueAxis } from "./parts";

register([ScatterChart, CanvasRenderer]);

/** Beyond this many trials, an element for each would be slow. */
const MOST_AS_SVG = 400;
const PARAMETERS_IN_A_TOOLTIP = 8;

type Dot = [x: number, y: number, trial: number];

interface ScatterProps {
  objectives: Objective[];
  best: number[];
  trials: Trial[];
  onOpen: (trial: number) => void;
}

function dotsOf(trials: Trial[], state: Trial["state"], x: (trial: Trial) => number | undefined, y: typeof x): Dot[] {
  return trials.flatMap((trial): Dot[] => {
    const [across, up] = trial.state === state ? [x(trial), y(trial)] : [];
    return across === undefined || up === undefined ? [] : [[across, up, trial.number]];
  });
}

function scatter(data: Dot[], color: string, symbolSize: number, opacity: number) {
  return {
    type: "scatter",
    data,
    color,
    symbolSize,
    itemStyle: { opacity },
    clip: false,
    progressive: 0,
    large: true,
    largeThreshold: 1500,
  };
}

/** Its card is memoised, so the option is made anew only when something has changed. */
function Dots({
  series,
  trials,
  objectives,
  onOpen,
  label,
  ...axes
}: Omit<ScatterProps, "best"> & { series: { data: number[][] }[]; label: string; xAxis: object; yAxis: object }) {
  const t = useText();
  const trialAt = ({ seriesIndex = 0, dataIndex }: { seriesIndex?: number; dataIndex: number }) =>
    trials[series[seriesIndex]?.data[dataIndex]?.[2] ?? -1];
  function describe(hovered: { seriesIndex: number; dataIndex: number }) {
    const trial = trialAt(hovered);
    if (!trial) return "";
    const scores = objectives.map(({ metric }, index) => `${metric}  ${formatScore(trial.values[index])}`);
    const parameters = Object.entries(trial.parameters).map(([name, text]) => `${name}  ${formatParameter(text)}`);
    const lines = [t("trial", { number: trial.number }), ...scores, ...parameters.slice(0, PARAMETERS_IN_A_TOOLTIP)];
    return lines.map((line) => line.slice(0, 48)).join("\n");
  }
  return (
    <Chart
      option={{ grid: GRID, tooltip: { trigger: "item", formatter: describe }, series, ...axes }}
      label={label}
      height={HEIGHT}
      renderer={trials.length > MOST_AS_SVG ? "canvas" : "svg"}
      onPick={(picked) => {
        const trial = trialAt(picked);
        if (trial) onOpen(trial.number);
      }}
    />
  );
}

const sizeFor = (trials: Trial[]) => (trials.length > 1000 ? 3 : trials.length > 200 ? 5 : 8);

export const HistoryCard = memo(function HistoryCard({ objectives, trials, onOpen }: ScatterProps) {
  const t = useText();
  const [index, chooser] = useObjective(objectives, t("charts.objective"));
  const [logarithmic, scale] = useLogarithmic();
  const objective = objectives[index];
  const best = useMemo(() => (objective ? records(trials, objective, index) : []), [trials, objective, index]);
  const [last, metric] = [best.at(-1), objective?.metric ?? ""];
  const drawable = (value: number | undefined) =>
    logarithmic && value !== undefined && value <= 0 ? undefined : value;
  const dots = (state: Trial["state"]) =>
    dotsOf(
      trials,
      state,
      ({ number }) => number,
      ({ values }) => drawable(finite(values[index])),
    );
  const [pruned, steps] = [dots("pruned"), best.filter(([, value]) => drawable(value) !== undefined)];
  const stairs = {
    type: "line",
    step: "end",
    symbol: "none",
    silent: true,
    color: COLOURS.best,
    data: [...steps, ...steps.slice(-1).map(([, value]) => [trials.length - 1, value])],
  };
  const series = [
    scatter(pruned, COLOURS.other, sizeFor(trials), 0.5),
    scatter(dots("succeeded"), COLOURS.succeeded, sizeFor(trials), 0.65),
    stairs,
    {
      ...scatter(
        steps.map(([number, value]) => [number, value, number]),
        COLOURS.best,
        8,
        1,
      ),
      z: 4,
    },
  ];
  return (
    <Card
      title={t("history.title")}
      actions={
        <div className={styles.tools}>
          {chooser}
          {scale}
        </div>
      }
    >
      {last ? (
        <>
          <Dots
            {...{ series, trials, objectives, onOpen }}
            label={t("history.label", { metric, value: formatScore(last[1]), number: last[0] })}
            xAxis={{ ...countAxis(t("trials.number")), min: 0 }}
            yAxis={{ ...valueAxis(metric, logarithmic), nameGap: 44 }}
          />
          <Legend
            entries={[
              [t("best.soFar"), COLOURS.best, "line"],
              [t("state.succeeded"), COLOURS.succeeded, "dot"],
              pruned.length > 0 && [t("state.pruned"), COLOURS.other, "dot"],
            ]}
          />
        </>
      ) : (
        <Nothing>{t("charts.noSuccess")}</Nothing>
      )}
    </Card>
  );
});

export const FrontCard = memo(function FrontCard({ objectives, best, trials, onOpen }: ScatterProps) {
  const t = useText();
  const [x, across] = useObjective(objectives, t("front.across"), 0, 2);
  const [y, up] = useObjective(objectives, t("front.up"), 1, 2);
  const dots = dotsOf(
    trials,
    "succeeded",
    ({ values }) => finite(values[x]),
    ({ values }) => finite(values[y]),
  );
  const onFront = new Set(best);
  const front = dots.filter(([, , number]) => onFront.has(number)).sort(([one], [other]) => one - other);
  const series = [
    scatter(
      dots.filter(([, , number]) => !onFront.has(number)),
      COLOURS.succeeded,
      sizeFor(trials),
      0.5,
    ),
    // With more objectives, the front is no line in a plane of two.
    {
      type: "line",
      symbol: "none",
      silent: true,
      color: COLOURS.best,
      lineStyle: { width: 1.5 },
      data: objectives.length === 2 ? front : [],
    },
    { ...scatter(front, COLOURS.best, sizeFor(trials) + 2, 1), z: 4 },
  ];
  return (
    <Card
      title={t("front.title")}
      actions={
        <div className={styles.tools}>
          {across}
          {up}
        </div>
      }
    >
      {dots.length ? (
        <>
          <Dots
            {...{ series, trials, objectives, onOpen }}
            label={t("front.label", { count: front.length })}
            xAxis={valueAxis(objectives[x]?.metric ?? "")}
            yAxis={{ ...valueAxis(objectives[y]?.metric ?? ""), nameGap: 44 }}
          />
          <Legend
            entries={[
              [t("trials.onFront"), COLOURS.best, "dot"],
              [t("front.beaten"), COLOURS.succeeded, "dot"],
            ]}
          />
        </>
      ) : (
        <Nothing>{t("charts.noSuccess")}</Nothing>
      )}
    </Card>
  );
});
