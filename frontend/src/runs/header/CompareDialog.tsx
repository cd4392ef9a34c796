import { Checkbox, Modal } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { MOST_COMPARED } from "@/results/queries";
import { runTitle } from "@/ui/format";
import { PhaseIcon } from "@/ui/Phase";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import type { RunSummary } from "../model/types";
import { useOtherRuns } from "../queries";
import { useText } from "../text";
import styles from "./header.module.css";

export default function CompareDialog({ run, onClose }: { run: RunSummary; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const navigate = useNavigate();
  const [name, setName] = useState("");
  const [chosen, setChosen] = useState<string[]>([]);
  const others = useOtherRuns(run, name);
  const choose = (id: string, on: boolean) => setChosen(on ? [...chosen, id] : chosen.filter((each) => each !== id));
  return (
    <Modal
      open
      title={t("compare.title")}
      okText={t("actions.compare")}
      okButtonProps={{ disabled: !chosen.length }}
      cancelText={common("cancel")}
      onOk={() => navigate(paths.compare(run.project, [run.id, ...chosen]))}
      onCancel={onClose}
    >
      <SearchBox value={name} onChange={setName} placeholder={t("compare.search")} width="100%" />
      <div className={styles.candidates}>
        <Loaded query={others}>
          {(runs) =>
            runs.length ? (
              runs.map((other) => (
                <Checkbox
                  key={other.id}
                  classNames={{ label: styles.candidate }}
                  checked={chosen.includes(other.id)}
                  disabled={!chosen.includes(other.id) && chosen.length + 1 >= MOST_COMPARED}
                  onChange={(event) => choose(other.id, event.target.checked)}
                >
                  <PhaseIcon phase={other.phase} />
                  <span className="truncate">{runTitle(other)}</span>
                  <span className={`${styles.gap} quiet mono`}>{other.id.slice(0, 8)}</span>
                  <span className="quiet">
                    <Time at={other.created_at} />
                  </span>
                </Checkbox>
              ))
            ) : (
              <Empty title={t("compare.none")} description={name ? undefined : t("compare.cloneFirst")} />
            )
          }
        </Loaded>
      </div>
    </Modal>
  );
}
