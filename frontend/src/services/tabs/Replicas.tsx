import { NodeExpandOutlined } from "@ant-design/icons";
import type { TableColumnsType } from "antd";
import { lazy, Suspense } from "react";
import { formatNumber, formatSize } from "@/monitoring/amounts";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { Section } from "@/ui/Page";
import { Sentence } from "@/ui/Sentence";
import { Empty, Loaded, Loading } from "@/ui/states";
import { Duration } from "@/ui/time";
import { Phase, RevisionMark } from "../marks";
import { type Replica, type Service, useReplicaLog, useReplicas } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";
import { RevisionFilter, useChosenRevision } from "./RevisionFilter";

const TextLog = lazy(() => import("@/runs/log/TextLog"));

export function Replicas({ service }: { service: Service }) {
  const t = useText();
  const [address] = useAddress();
  const query = useReplicas(service, useChosenRevision(service));
  const replicas = (query.data ?? []).toSorted((a, b) => Number(!b.ended_at) - Number(!a.ended_at));
  const shown = replicas.find(({ id }) => String(id) === address.get("replica")) ?? replicas[0];
  const empty = <Empty icon={<NodeExpandOutlined />} title={t("replicas.none")} description={t("replicas.noneHelp")} />;
  return (
    <div className={styles.sheet}>
      <Section title={t("replicas.title")} actions={<RevisionFilter service={service} />}>
        <Loaded query={query}>{() => (shown ? <ReplicaTable {...{ service, replicas, shown }} /> : empty)}</Loaded>
      </Section>
      {shown && <Log key={shown.id} service={service} replica={shown} />}
    </div>
  );
}

function ReplicaTable({ service, replicas, shown }: { service: Service; replicas: Replica[]; shown: Replica }) {
  const t = useText();
  const [, change] = useAddress();
  const show = ({ id }: Replica) => change({ replica: String(id) });
  const providers = new Map(service.revisions.map(({ number, provider }) => [number, provider]));
  const usage = (key: "cpu" | "memory" | "gpu", read: (replica: Replica) => string) => ({
    key,
    title: t(`replicas.${key}`),
    width: 120,
    align: "right" as const,
    className: "numeric",
    render: (_: unknown, each: Replica) => (each.ended_at ? "–" : read(each)),
  });
  const columns: TableColumnsType<Replica> = [
    {
      key: "name",
      title: t("replicas.one"),
      width: "27%",
      render: (_, { name, revision, host }) => (
        <>
          <RevisionMark number={revision}>
            <span className="mono" title={name}>
              {name}
            </span>
          </RevisionMark>
          <div className={`truncate ${list.detail}`}>{[providers.get(revision), host].filter(Boolean).join(" · ")}</div>
        </>
      ),
    },
    {
      key: "state",
      title: t("state"),
      render: (_, { phase, cause, next_step }) => {
        const words = [cause, next_step].filter(Boolean).join(" ");
        return (
          <div className={styles.state}>
            <Phase phase={phase} />
            <span className={list.detail} title={words}>
              <Sentence text={words} />
            </span>
          </div>
        );
      },
    },
    usage("cpu", ({ millicores }) => formatNumber(millicores && millicores / 1000)),
    usage("memory", ({ memory_bytes }) => formatSize(memory_bytes)),
    {
      ...usage("gpu", ({ gpu_percent }) => (gpu_percent === null ? "–" : `${Math.round(gpu_percent)}%`)),
      hidden: replicas.every(({ gpu_percent }) => gpu_percent === null),
    },
    {
      key: "age",
      title: t("replicas.age"),
      width: 130,
      align: "right",
      render: (_, each) => <Duration from={each.created_at} to={each.ended_at} />,
    },
  ];
  return (
    <ListTable
      rowKey="id"
      rowClassName={list.row}
      columns={columns}
      dataSource={replicas}
      pagination={{ pageSize: 6, size: "small", hideOnSinglePage: true, showSizeChanger: false }}
      onRow={(each) => ({ onClick: () => show(each) })}
      rowSelection={{
        type: "radio",
        columnWidth: 44,
        selectedRowKeys: [shown.id],
        onSelect: show,
        getCheckboxProps: ({ name }) => ({ name: "replica", "aria-label": t("replicas.logOf", { name }) }),
      }}
    />
  );
}

function Log({ service, replica }: { service: Service; replica: Replica }) {
  const { name, ended_at } = replica;
  const { data, error, refetch } = useReplicaLog(service, replica);
  return (
    <Section title={useText()("replicas.logOf", { name })}>
      <div className={styles.log}>
        <Suspense fallback={<Loading />}>
          <TextLog text={data} error={error} onRetry={refetch} complete={ended_at !== null} fileName={`${name}.log`} />
        </Suspense>
      </div>
    </Section>
  );
}
