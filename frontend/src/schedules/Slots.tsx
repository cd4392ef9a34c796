import { CalendarOutlined } from "@ant-design/icons";
import { Button, Select, Table, type TableColumnsType } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { runTitle } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import type { Place } from "./calendar/place";
import { spanText, wallText } from "./clock";
import { SlotTime, STATES, StateTag } from "./marks";
import { useSlots, type Schedule, type Slot } from "./queries";
import styles from "./schedules.module.css";
import { SlotButtons } from "./SlotButtons";
import { Cause } from "./SlotDrawer";
import { useText } from "./text";

interface SlotsProps {
  schedule: Schedule;
  place: Place;
  onOpen: (slot: number) => void;
  onBackfill: () => void;
}

/** The slots of the calendar's selection, or of all that it shows. Ticking some narrows what the buttons change. */
export function Slots({ schedule, place, onOpen, onBackfill }: SlotsProps) {
  const t = useText();
  const project = useProject().name;
  const needsRole = useNeedsRole();
  const [address, setAddress] = useAddress();
  const zone = schedule.timezone;
  const span = place.selected ?? place.period;
  const states = STATES.filter((each) => address.getAll("state").includes(each));
  const cursor = address.get("cursor") ?? undefined;
  const slots = useSlots(schedule.id, { ...span, state: states, cursor });

  const shown = JSON.stringify([span, states]);
  const [ticks, setTicks] = useState({ shown, ids: [] as number[] });
  const ids = ticks.shown === shown ? ticks.ids : [];
  const tick = (chosen: number[]) => setTicks({ shown, ids: chosen });
  const subject = ids.length
    ? t("slots.ticked", { count: ids.length })
    : [spanText(span, zone), ...states.map((state) => t(`state.${state}`))].join(" · ");

  const columns: TableColumnsType<Slot> = [
    {
      key: "at",
      title: t("slots.time"),
      width: 240,
      render: (_, { id, at }) => (
        <button type="button" className={styles.opener} onClick={() => onOpen(id)}>
          <SlotTime at={at} zone={zone} />
        </button>
      ),
    },
    { key: "state", title: t("slots.state"), width: 125, render: (_, { state }) => <StateTag state={state} /> },
    { key: "cause", title: t("slots.cause"), render: (_, slot) => <Cause slot={slot} /> },
    {
      key: "run",
      title: t("slots.run"),
      width: 160,
      ellipsis: true,
      render: (_, { run }) =>
        run && (
          <Link to={paths.run(project, run.id)} title={runTitle(run)}>
            {runTitle(run)}
          </Link>
        ),
    },
  ];
  const filter = (
    <Select
      mode="multiple"
      allowClear
      aria-label={t("slots.state")}
      placeholder={t("slots.anyState")}
      showSearch={false}
      style={{ minWidth: 160 }}
      value={states}
      onChange={(state) => setAddress({ state })}
      options={STATES.map((value) => ({ value, label: t(`state.${value}`) }))}
    />
  );
  return (
    <Section title={t("slots.title")} actions={filter}>
      {(place.selected || ids.length > 0) && (
        <div role="group" aria-label={t("slots.selection")} className={styles.selection}>
          <strong className="numeric">{subject}</strong>
          <SlotButtons
            schedule={schedule.id}
            subject={subject}
            selection={ids.length ? { ids } : { ranges: [span], states }}
          />
          {!ids.length && (
            <Button size="small" onClick={onBackfill} {...needsRole}>
              {t("backfill.button")}
            </Button>
          )}
          <Button size="small" type="text" onClick={() => (ids.length ? tick([]) : place.select(undefined))}>
            {t("slots.clear")}
          </Button>
        </div>
      )}
      <Loaded query={slots}>
        {({ items, next_cursor }) => (
          <>
            {items.length ? (
              <Table
                rowKey="id"
                size="small"
                tableLayout="fixed"
                scroll={{ x: 720 }}
                pagination={false}
                columns={columns}
                dataSource={items}
                rowSelection={{
                  columnWidth: 44,
                  preserveSelectedRowKeys: true,
                  selectedRowKeys: ids,
                  onChange: (keys) => tick(keys.map(Number)),
                  getCheckboxProps: ({ at }) => ({ "aria-label": wallText(at, zone) }),
                }}
              />
            ) : (
              <Empty icon={<CalendarOutlined />} title={t("slots.empty")} description={t("slots.emptyHelp")} />
            )}
            <Pager cursor={cursor} next={next_cursor} onChange={(to) => setAddress({ cursor: to })} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
