import { Button, Input, type TableColumnsType } from "antd";
import { useState } from "react";
import { spelled } from "@/datasets/values";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { Section } from "@/ui/Page";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { formatInstant } from "@/ui/time";
import styles from "./features.module.css";
import { type FeatureView, useLookUp } from "./queries";
import { useText } from "./text";

/** A view's features, with one entity's online values beside them. */
export function Values({ view }: { view: FeatureView }) {
  const [t, common, lookup] = [useText(), useCommonText(), useLookUp(view.name)];
  const [typed, setTyped] = useState(() => view.keys.map(() => ""));
  const held = lookup.data?.views[view.name];
  const values = held?.status === "present" ? lookup.data?.values : undefined;
  const columns: TableColumnsType<FeatureView["features"][number]> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, description }) => (
        <>
          <div className="truncate" title={name}>
            {name}
          </div>
          <div className={list.detail}>{description}</div>
        </>
      ),
    },
    { key: "type", title: t("type"), width: 160, render: (_, { type }) => t(`types.${type}`) },
    {
      key: "value",
      title: t("lookup.value"),
      render: (_, { name }) =>
        values && values[name] !== null ? (
          <code className={styles.value}>{spelled(values[name])}</code>
        ) : (
          <span className="quiet">{values ? "null" : "–"}</span>
        ),
    },
  ];
  return (
    <Section title={t("features")}>
      <form
        className={styles.lookup}
        aria-label={t("lookup.verb")}
        onSubmit={(event) => {
          event.preventDefault();
          lookup.mutate(Object.fromEntries(view.keys.map(({ name }, at) => [name, typed[at] ?? ""])));
        }}
      >
        {view.keys.map(({ name }, at) => (
          <Input
            key={name}
            aria-label={name}
            placeholder={name}
            value={typed[at]}
            onChange={({ target }) => setTyped(typed.with(at, target.value))}
          />
        ))}
        <Button htmlType="submit" disabled={typed.includes("")} loading={lookup.isPending}>
          {t("lookup.verb")}
        </Button>
        <span role="status" className="quiet">
          {held && t(`lookup.${held.status}`, { time: held.event_time && formatInstant(held.event_time) })}
        </span>
        <Refusal error={lookup.error} />
      </form>
      <ListTable
        rowKey="name"
        scroll={{ x: 480 }}
        columns={columns}
        dataSource={view.features}
        pagination={{ pageSize: 20, hideOnSinglePage: true, showSizeChanger: false }}
      />
    </Section>
  );
}
