import type { TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { Section } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { PhaseIcon } from "@/ui/Phase";
import { Loaded } from "@/ui/states";
import { Duration, formatInstant } from "@/ui/time";
import styles from "./features.module.css";
import { type Materialization, useMaterializations } from "./queries";
import { useText } from "./text";

const COUNTS = ["rows_read", "keys", "keys_written"] as const;

export function History({ view }: { view: string }) {
  const [t, project] = [useText(), useProject().name];
  const [address, change] = useAddress();
  const cursor = address.get("cursor") ?? undefined;
  const columns: TableColumnsType<Materialization> = [
    {
      key: "started",
      title: t("history.started"),
      render: (_, { started_at: at, run_id: run, failure, notes }) => (
        <>
          <div className={list.name}>
            <PhaseIcon phase={failure === null ? "Succeeded" : "Failed"} />
            {run ? <Link to={paths.run(project, run)}>{formatInstant(at)}</Link> : formatInstant(at)}
          </div>
          <div className={`${list.detail} ${styles.value}`}>{failure ?? notes.join(" ")}</div>
        </>
      ),
    },
    ...COUNTS.map((key) => ({
      key,
      title: t(`history.${key}`),
      width: 105,
      className: "numeric",
      render: (_: unknown, each: Materialization) => (each.failure === null ? each[key].toLocaleString() : "–"),
    })),
    {
      key: "took",
      title: t("history.took"),
      width: 100,
      render: (_, each) => <Duration from={each.started_at} to={each.finished_at} />,
    },
  ];
  return (
    <Section title={t("history.title")}>
      <Loaded query={useMaterializations(view, cursor)}>
        {({ items, next_cursor }) => (
          <>
            {items.length ? (
              <ListTable rowKey="id" scroll={{ x: 620 }} columns={columns} dataSource={items} />
            ) : (
              <p className={styles.none}>{t("history.none")}</p>
            )}
            <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
