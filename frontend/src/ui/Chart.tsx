import { BarChart, HeatmapChart, LineChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent, VisualMapComponent } from "echarts/components";
import { init, use as register, type EChartsCoreOption, type EChartsType } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { useEffect, useEffectEvent, useRef } from "react";
import { palettes, SERIES, type Palette } from "@/app/palette";
import { useDark } from "@/app/preferences";

register([
  BarChart,
  HeatmapChart,
  LineChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  VisualMapComponent,
  SVGRenderer,
]);

export function usePalette(): Palette {
  return palettes[useDark() ? "dark" : "light"];
}

function chartTheme(colours: Palette) {
  const axis = {
    axisLine: { lineStyle: { color: colours["line-strong"] } },
    axisTick: { show: false },
    axisLabel: { color: colours.quiet },
    nameTextStyle: { color: colours.quiet },
    splitLine: { lineStyle: { color: colours.line } },
  };
  const { fontFamily } = getComputedStyle(document.body);
  return {
    color: SERIES,
    textStyle: { fontFamily },
    categoryAxis: axis,
    valueAxis: axis,
    logAxis: axis,
    timeAxis: axis,
    legend: { textStyle: { color: colours.text } },
    // Drawn as text and not as HTML, so that no formatter can turn a user's label into markup.
    tooltip: {
      renderMode: "richText",
      confine: true,
      backgroundColor: colours.raised,
      borderColor: colours.line,
      textStyle: { color: colours.text, fontSize: 12, fontFamily },
    },
  };
}

interface ChartProps {
  option: EChartsCoreOption;
  label: string;
  height?: number;
  /** Whoever asks for the canvas registers its renderer. */
  renderer?: "svg" | "canvas";
  onPick?: (picked: { seriesIndex?: number; dataIndex: number }) => void;
}

/** Give it a memoised `option`. */
export function Chart({ option, label, height = 320, renderer = "svg", onPick }: ChartProps) {
  const place = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(undefined);
  const colours = usePalette();
  const pick = useEffectEvent<NonNullable<ChartProps["onPick"]>>((picked) => onPick?.(picked));

  useEffect(() => {
    const element = place.current as HTMLDivElement;
    const made = (chart.current = init(element, chartTheme(colours), { renderer }));
    made.on("click", (picked) => pick(picked));
    const observer = new ResizeObserver(() => element.clientWidth && made.resize());
    observer.observe(element);
    return () => {
      observer.disconnect();
      made.dispose();
    };
  }, [colours, renderer]);
  useEffect(
    () => chart.current?.setOption({ animation: false, ...option }, { notMerge: true }),
    [option, colours, renderer],
  );

  return <div ref={place} role="img" aria-label={label} style={{ height, minWidth: 0 }} />;
}
