import { useMemo } from "react";
import { Failure } from "@/ui/states";
import { distinctNames } from "../ComparisonTable";
import type { Comparison } from "../queries";
import { seriesColour } from "../RocChart";
import { useText } from "../text";
import { CurveGrid } from "./CurveGrid";
import { dashOf, type Source } from "./lines";
import { TASKS_OF_A_COMPARED_RUN, useSeriesOfRuns } from "./queries";

/** A run has its colour from the table, and its tasks differ by their dashes. */
export function ComparedCurves({ runs }: { runs: Comparison["runs"] }) {
  const t = useText();
  const { logged, failed } = useSeriesOfRuns(runs);
  const sources = useMemo(() => {
    const names = distinctNames(runs);
    return runs.flatMap((run, place) =>
      (logged[place]?.tasks ?? []).map(({ node_id, task, series }, index, tasks): Source => ({
        id: `${run.id} ${node_id}`,
        name: `${names[place]}${tasks.length > 1 ? ` · ${task}` : ""}`,
        colour: seriesColour(place),
        dash: dashOf(index),
        series,
      })),
    );
  }, [logged, runs]);
  return (
    <>
      {sources.some(({ series }) => series.length) && (
        <CurveGrid sources={sources} named>
          {logged.some((each) => each?.more) && (
            <p className="quiet">{t("curves.firstTasks", { most: TASKS_OF_A_COMPARED_RUN })}</p>
          )}
        </CurveGrid>
      )}
      {failed && <Failure error={failed.error} onRetry={failed.refetch} />}
    </>
  );
}
