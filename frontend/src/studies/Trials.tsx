import { AimOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Checkbox, Segmented, Tag } from "antd";
import { useMemo } from "react";
import { CsvButton } from "@/results/CsvButton";
import { useAddress, type AddressChanges } from "@/ui/address";
import { Section } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Empty } from "@/ui/states";
import { hasEnded, TRIAL_STATES, type Study, type Trial } from "./model";
import { readTrialsCsv } from "./queries";
import { matcher } from "./selecting";
import styles from "./studies.module.css";
import { useText } from "./text";
import { TrialTable } from "./TrialTable";

interface TrialsProps {
  study: Study;
  trials: Trial[];
  /** Those within the ranges of the parallel coordinates, if any is set. */
  brushed: ReadonlySet<number> | undefined;
  onOpen: (trial: number) => void;
}

export function Trials({ study, trials, brushed, onOpen }: TrialsProps) {
  const t = useText();
  const [address, change] = useAddress();
  const { objectives, counts, best } = study;
  const search = address.get("search") ?? "";
  const state = TRIAL_STATES.find((each) => each === address.get("state"));
  const onFront = objectives.length > 1 && address.has("front");
  const filter = (changes: AddressChanges) => change({ ...changes, page: null });
  const shown = useMemo(() => {
    const [matches, front] = [matcher(search, objectives), new Set(best)];
    const isKept = ({ number }: Trial) => (!onFront || front.has(number)) && (!brushed || brushed.has(number));
    return trials.filter((trial) => (!state || trial.state === state) && isKept(trial) && matches(trial));
  }, [trials, search, state, onFront, brushed, objectives, best]);

  if (!trials.length) {
    return (
      <Section title={t("trials.title")}>
        <Empty icon={<AimOutlined />} title={t(hasEnded(study) ? "trials.never" : "trials.none")} />
      </Section>
    );
  }
  const states = TRIAL_STATES.filter((each) => counts[each] || each === state);
  const options = [
    { value: "", label: `${t("trials.all")} ${counts.total}` },
    ...states.map((value) => ({ value, label: `${t(`state.${value}`)} ${counts[value]}` })),
  ];
  return (
    <Section
      title={t("trials.title")}
      actions={<CsvButton fileName={`${study.name}-trials.csv`} read={() => readTrialsCsv(study.id)} />}
    >
      <div className={styles.filters}>
        <SearchBox
          width={300}
          value={search}
          onChange={(text) => filter({ search: text })}
          placeholder={t("trials.search")}
        />
        <Segmented<string>
          aria-label={t("stateColumn")}
          value={state ?? ""}
          onChange={(chosen) => filter({ state: chosen })}
          options={options}
        />
        {objectives.length > 1 && (
          <Checkbox checked={onFront} onChange={({ target }) => filter({ front: target.checked ? "1" : null })}>
            {t("trials.onFront")}
          </Checkbox>
        )}
        {brushed && (
          <Tag closable color="blue" onClose={() => filter({ range: null })}>
            {t("trials.brushed")}
          </Tag>
        )}
      </div>
      {shown.length ? (
        <TrialTable {...{ study, trials, shown, onOpen }} />
      ) : (
        <Empty icon={<SearchOutlined />} title={t("trials.noMatch")}>
          <Button onClick={() => filter({ search: null, state: null, front: null, range: null })}>
            {t("list.showAll")}
          </Button>
        </Empty>
      )}
    </Section>
  );
}
