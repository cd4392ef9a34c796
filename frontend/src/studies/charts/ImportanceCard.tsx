import { Card } from "@/results/Card";
import { formatShare } from "@/results/numbers";
import { Loaded } from "@/ui/states";
import type { Study } from "../model";
import { useImportance } from "../queries";
import { useText } from "../text";
import styles from "./charts.module.css";
import { Nothing, useObjective } from "./parts";

export function ImportanceCard({ study, version }: { study: Study; version: number }) {
  const t = useText();
  const [index, chooser] = useObjective(study.objectives, t("charts.objective"));
  const metric = study.objectives[index]?.metric;
  return (
    <Card title={t("importance.title")} actions={chooser}>
      <Loaded query={useImportance(study.id, version)}>
        {({ objectives, trials, cause }) => {
          const shares = Object.entries(objectives.find((each) => each.metric === metric)?.parameters ?? {});
          if (!shares.length) return <Nothing>{cause ?? t("importance.none")}</Nothing>;
          return (
            <>
              <ol className={styles.importance} aria-label={t("importance.title")}>
                {shares
                  .sort(([, one], [, other]) => other - one)
                  .map(([name, share]) => (
                    <li key={name}>
                      <span className="truncate" title={name}>
                        {name}
                      </span>
                      <b className="numeric">{formatShare(share, 0)}</b>
                      <i aria-hidden style={{ backgroundSize: `${share * 100}% 100%` }} />
                    </li>
                  ))}
              </ol>
              <p className={styles.footnote}>{t("importance.basis", { metric, trials })}</p>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
