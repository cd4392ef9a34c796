import { PartitionOutlined } from "@ant-design/icons";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { runTitle } from "@/ui/format";
import { Section } from "@/ui/Page";
import { PhaseIcon } from "@/ui/Phase";
import { Sentence } from "@/ui/Sentence";
import { Loaded } from "@/ui/states";
import { Duration, Time } from "@/ui/time";
import styles from "./home.module.css";
import { useNewestPipelines, useNewestRuns, type Run } from "./queries";
import { useText } from "./text";

function Row(props: { to: string; icon: ReactNode; name: string; detail: string; children: ReactNode }) {
  return (
    <li>
      <Link to={props.to} className={styles.row}>
        {props.icon}
        <div className={styles.about}>
          <strong className="truncate">{props.name}</strong>
          <span className="quiet truncate" title={props.detail}>
            <Sentence text={props.detail} />
          </span>
        </div>
        <div className={styles.aside}>{props.children}</div>
      </Link>
    </li>
  );
}

function Rows({ none, children }: { none: string; children: ReactNode[] }) {
  return children.length ? <ul className={styles.rows}>{children}</ul> : <p className={styles.none}>{none}</p>;
}

export function NewestRuns({ title, none, phases }: { title: string; none: string; phases: Run["phase"][] }) {
  const t = useText();
  const project = useProject().name;
  return (
    <Section title={title} actions={<Link to={paths.runs(project, { phase: phases })}>{t("all")}</Link>}>
      <Loaded query={useNewestRuns(project, phases)}>
        {({ items }) => (
          <Rows none={none}>
            {items.map((run) => (
              <Row
                key={run.id}
                to={paths.run(project, run.id)}
                icon={<PhaseIcon phase={run.phase} />}
                name={runTitle(run)}
                detail={run.cause ?? t("progress", { ended: run.progress.ended, count: run.progress.total })}
              >
                <Time at={run.created_at} />
                <Duration from={run.started_at} to={run.finished_at} />
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

export function NewestPipelines() {
  const t = useText();
  const project = useProject().name;
  return (
    <Section title={t("pipelines")} actions={<Link to={paths.pipelines(project)}>{t("all")}</Link>}>
      <Loaded query={useNewestPipelines(project)}>
        {({ items }) => (
          <Rows none={t("noPipelines")}>
            {items.map(({ id, name, latest, recent_runs }) => (
              <Row
                key={id}
                to={paths.pipeline(project, id)}
                icon={<PartitionOutlined aria-hidden />}
                name={name}
                detail={t("version", { version: latest.number, count: latest.task_count })}
              >
                <Time at={latest.created_at} />
                <span className={styles.recent}>
                  {recent_runs.toReversed().map((run) => (
                    <PhaseIcon key={run.id} phase={run.phase} />
                  ))}
                </span>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
