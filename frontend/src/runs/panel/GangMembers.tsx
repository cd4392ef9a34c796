import { ClusterOutlined, FileTextOutlined, LineChartOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { frameworkTitle } from "@/gangs/frameworks";
import { Rank } from "@/gangs/MemberSelect";
import { useGangText } from "@/gangs/text";
import { useAddress } from "@/ui/address";
import { PhaseIcon } from "@/ui/Phase";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { hasFailed, STATES, type State } from "../model/states";
import type { Gang, RunNode } from "../model/types";
import { StateCounts } from "../StateMark";
import { VirtualList } from "../VirtualList";
import styles from "./gang.module.css";

export function GangSummary({ gang: { framework, members } }: { gang: Gang }) {
  const t = useGangText();
  const counts = STATES.map((state): [State, number] => [state, members.filter(({ phase }) => phase === state).length]);
  return (
    <div className={styles.summary}>
      <ClusterOutlined aria-hidden className="quiet" />
      {t("size", { framework: frameworkTitle(framework), count: members.length })}
      <StateCounts counts={counts.filter(([, count]) => count)} />
    </div>
  );
}

export function GangMembers({ node, gang }: { node: RunNode; gang: Gang }) {
  const t = useGangText();
  const common = useCommonText();
  const [, change] = useAddress();
  const opener = (view: "log" | "usage", member: string, Icon: typeof FileTextOutlined, ready: boolean) => (
    <Button
      type="text"
      size="small"
      aria-label={t(`${view}Of`, { name: member })}
      title={t(`${view}Of`, { name: member })}
      icon={<Icon aria-hidden />}
      disabled={!ready}
      onClick={() => change({ view, member })}
    />
  );
  return (
    <VirtualList uneven items={gang.members} label={t("members")} rowHeight={42}>
      {(member) => {
        const { rank, name, phase, exit_code: code, message, pod } = member;
        const begun = node.started_at !== null && phase !== "Pending";
        return (
          <div className={styles.member} data-failed={hasFailed(member)}>
            <Rank rank={rank} />
            <strong className="truncate">{name}</strong>
            <span>
              <span aria-hidden>
                <PhaseIcon phase={phase} />
              </span>{" "}
              {common(`phase.${phase}`)}
              {Boolean(code) && hasFailed(member) && !message?.includes(`code ${code}`) && (
                <span className="quiet"> · {t("exitCode", { code })}</span>
              )}
            </span>
            <span>
              {opener("log", name, FileTextOutlined, node.logs.length > 0)}
              {opener("usage", name, LineChartOutlined, begun)}
            </span>
            {message && (
              <p>
                <Sentence text={message} />
              </p>
            )}
            {pod && <code className="quiet truncate">{pod}</code>}
          </div>
        );
      }}
    </VirtualList>
  );
}
