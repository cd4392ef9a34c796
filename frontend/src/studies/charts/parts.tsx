import { Checkbox, Select } from "antd";
import { useState, type ReactNode } from "react";
import { formatTick } from "@/results/curves/lines";
import type { Objective } from "../model";
import { useText } from "../text";
import styles from "./charts.module.css";

export const HEIGHT = 260;
export const GRID = { top: 12, right: 18, bottom: 40, left: 58 };

export function Nothing({ children }: { children: ReactNode }) {
  return <p className={styles.nothing}>{children}</p>;
}

export function valueAxis(name: string, logarithmic = false) {
  return {
    type: logarithmic ? "log" : "value",
    name: name.length > 32 ? `${name.slice(0, 32)}…` : name,
    nameLocation: "middle",
    nameGap: 26,
    scale: true,
    splitNumber: 4,
    axisLine: { show: false, onZero: false },
    axisLabel: { formatter: formatTick, hideOverlap: true },
  };
}

/** For trials and steps. */
export function countAxis(name: string) {
  return {
    ...valueAxis(name),
    minInterval: 1,
    splitNumber: 6,
    splitLine: { show: false },
    axisLine: { onZero: false },
  };
}

/** The place of the chosen objective, and the control that chooses it where there are more than `needed`. */
export function useObjective(
  objectives: readonly Objective[],
  label: string,
  first = 0,
  needed = 1,
): [number, ReactNode] {
  const [index, setIndex] = useState(first);
  const control = objectives.length > needed && (
    <Select
      size="small"
      aria-label={label}
      className={styles.objective}
      popupMatchSelectWidth={false}
      value={index}
      onChange={setIndex}
      options={objectives.map(({ metric }, value) => ({ value, label: metric }))}
    />
  );
  return [index, control];
}

export function useLogarithmic(): [boolean, ReactNode] {
  const t = useText();
  const [logarithmic, setLogarithmic] = useState(false);
  const control = (
    <Checkbox className={styles.scale} checked={logarithmic} onChange={({ target }) => setLogarithmic(target.checked)}>
      {t("charts.logarithmic")}
    </Checkbox>
  );
  return [logarithmic, control];
}

export function Legend({
  entries,
  note,
}: {
  entries: (false | [label: string, colour: string, shape: "dot" | "line"])[];
  note?: string;
}) {
  return (
    <ul className={styles.legend}>
      {entries
        .filter((entry) => entry !== false)
        .map(([label, colour, shape]) => (
          <li key={label}>
            <i data-shape={shape} style={{ background: colour }} />
            {label}
          </li>
        ))}
      {note && <li>{note}</li>}
    </ul>
  );
}
