import type { UseQueryResult } from "@tanstack/react-query";
import { Button } from "antd";
import { Card } from "@/results/Card";
import { useAddress } from "@/ui/address";
import { Loaded } from "@/ui/states";
import type { Study, Trial } from "../model";
import { useText } from "../text";
import type { Coordinates } from "./axes";
import styles from "./charts.module.css";
import { CurvesCard } from "./CurvesCard";
import { ImportanceCard } from "./ImportanceCard";
import { ParallelCoordinates } from "./ParallelCoordinates";
import { Nothing } from "./parts";
import { FrontCard, HistoryCard } from "./scatters";

interface ChartsProps {
  study: Study;
  trials: Trial[];
  /** The server's figures are read again when it changes. */
  version: number;
  coordinates: UseQueryResult<Coordinates>;
  brushed: ReadonlySet<number> | undefined;
  onOpen: (trial: number) => void;
}

export default function Charts({ study, trials, version, coordinates, brushed, onOpen }: ChartsProps) {
  const t = useText();
  const [, change] = useAddress();
  const { objectives, best } = study;
  const tools = brushed ? (
    <Button size="small" onClick={() => change({ range: null })}>
      {t("coordinates.clear", { count: brushed.size })}
    </Button>
  ) : (
    <small>{t("coordinates.help")}</small>
  );
  return (
    <div className={styles.charts}>
      <div className={styles.row}>
        {objectives.length > 1 && <FrontCard {...{ objectives, best, trials, onOpen }} />}
        <HistoryCard {...{ objectives, best, trials, onOpen }} />
        <CurvesCard study={study} version={version} onOpen={onOpen} />
      </div>
      <div className={styles.uneven}>
        <Card title={t("coordinates.title")} actions={study.counts.succeeded > 0 && tools}>
          <Loaded query={coordinates}>
            {(data) =>
              data.lines.length ? (
                <ParallelCoordinates {...{ data, objectives, best, brushed, onOpen }} />
              ) : (
                <Nothing>{t("charts.noSuccess")}</Nothing>
              )
            }
          </Loaded>
        </Card>
        <ImportanceCard study={study} version={version} />
      </div>
    </div>
  );
}
