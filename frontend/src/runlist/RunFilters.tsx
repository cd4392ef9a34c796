import { Button, Checkbox, DatePicker, Input, Select, Tag, Tooltip } from "antd";
import dayjs, { type Dayjs } from "dayjs";
import { useState } from "react";
import { useMe } from "@/app/session";
import type { AddressChanges } from "@/ui/address";
import { Toolbar } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { useCommonText } from "@/ui/text";
import { PHASES, useExperiments, useMemberNames, type RunFilter } from "./queries";
import styles from "./runlist.module.css";
import { useText } from "./text";

const FIELDS = ["name", "phase", "experiment", "creator", "label", "created_after", "created_before"];
const LABEL = /^[^=]+=/;

const day = (instant: string | undefined) => (instant && dayjs(instant).isValid() ? dayjs(instant) : null);

export const NO_FILTERS: AddressChanges = Object.fromEntries(FIELDS.map((field) => [field, null]));

export function hasFilters(search: URLSearchParams): boolean {
  return FIELDS.some((field) => search.has(field));
}

export function filterIn(search: URLSearchParams, project: string): RunFilter {
  const one = (name: string) => search.get(name) ?? undefined;
  const instant = (name: string) => day(one(name))?.toISOString();
  return {
    project,
    name: one("name"),
    phase: PHASES.filter((phase) => search.getAll("phase").includes(phase)),
    experiment: one("experiment"),
    creator: one("creator"),
    label: search.getAll("label").filter((label) => LABEL.test(label)),
    trials: search.has("trials") || undefined,
    created_after: instant("created_after"),
    created_before: instant("created_before"),
  };
}

interface RunFiltersProps {
  filter: RunFilter;
  active: boolean;
  onChange: (changes: AddressChanges) => void;
}

export function RunFilters({ filter, active, onChange }: RunFiltersProps) {
  const t = useText();
  const common = useCommonText();
  const me = useMe().username;
  const [wantsMembers, setWantsMembers] = useState(false);
  const members = useMemberNames(filter.project, wantsMembers).data ?? [];
  const experiments = useExperiments(filter.project).data ?? [];
  const labels = [filter.label ?? []].flat();
  const choice = { allowClear: true, showSearch: true, popupMatchSelectWidth: 260, className: styles.choice };

  return (
    <Toolbar>
      <SearchBox
        width={200}
        value={filter.name ?? ""}
        onChange={(name) => onChange({ name })}
        placeholder={t("filter.name")}
      />
      <Select
        allowClear
        mode="multiple"
        maxTagCount={2}
        className={styles.phases}
        popupMatchSelectWidth={160}
        showSearch={{ optionFilterProp: "label" }}
        aria-label={t("filter.phase")}
        placeholder={t("filter.phase")}
        value={filter.phase}
        onChange={(phase) => onChange({ phase })}
        options={PHASES.map((value) => ({ value, label: common(`phase.${value}`) }))}
      />
      <Select
        {...choice}
        aria-label={t("filter.experiment")}
        placeholder={t("filter.experiment")}
        value={filter.experiment}
        onChange={(experiment) => onChange({ experiment })}
        options={experiments.filter(({ archived }) => !archived).map(({ name }) => ({ value: name }))}
      />
      <Select
        {...choice}
        aria-label={t("filter.creator")}
        placeholder={t("filter.creator")}
        value={filter.creator}
        onOpenChange={() => setWantsMembers(true)}
        onChange={(creator) => onChange({ creator })}
        options={[...new Set([me, ...members])].map((value) => ({ value }))}
      />
      <Days filter={filter} onChange={onChange} />
      <LabelInput onAdd={(label) => onChange({ label: [...new Set([...labels, label])] })} />
      <Checkbox checked={filter.trials} onChange={({ target }) => onChange({ trials: target.checked ? "1" : null })}>
        {t("filter.trials")}
      </Checkbox>
      {labels.map((label) => (
        <Tag
          key={label}
          closable
          className={styles.label}
          onClose={() => onChange({ label: labels.filter((each) => each !== label) })}
        >
          <span className="mono truncate">{label}</span>
        </Tag>
      ))}
      {active && (
        <Button type="text" onClick={() => onChange(NO_FILTERS)}>
          {t("filter.clear")}
        </Button>
      )}
    </Toolbar>
  );
}

/** Whole days in the browser's zone. The server's upper bound is the first instant that is left out. */
function Days({ filter, onChange }: Omit<RunFiltersProps, "active">) {
  const t = useText();
  const last = (days: number) => (): [Dayjs, Dayjs] => [dayjs().subtract(days - 1, "day"), dayjs()];
  return (
    <DatePicker.RangePicker
      className={styles.days}
      allowEmpty={[true, true]}
      placeholder={[t("filter.from"), t("filter.to")]}
      presets={[
        { label: t("filter.today"), value: last(1) },
        { label: t("filter.week"), value: last(7) },
        { label: t("filter.month"), value: last(30) },
      ]}
      value={[day(filter.created_after), day(filter.created_before)?.subtract(1, "millisecond") ?? null]}
      onChange={(days) =>
        onChange({
          created_after: days?.[0]?.startOf("day").toISOString(),
          created_before: days?.[1]?.startOf("day").add(1, "day").toISOString(),
        })
      }
    />
  );
}

function LabelInput({ onAdd }: { onAdd: (label: string) => void }) {
  const t = useText();
  const [typed, setTyped] = useState("");
  const [refused, setRefused] = useState(false);

  function add() {
    if (!LABEL.test(typed.trim())) return setRefused(true);
    onAdd(typed.trim());
    setTyped("");
  }

  return (
    <Tooltip title={t("filter.labelForm")} trigger="focus" color={refused ? "red" : undefined}>
      <Input
        className={styles.labelInput}
        aria-label={t("filter.label")}
        aria-invalid={refused}
        placeholder={t("filter.label")}
        status={refused ? "error" : undefined}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setRefused(false);
        }}
        onPressEnter={add}
      />
    </Tooltip>
  );
}
