import { useMutation } from "@tanstack/react-query";
import { Button, Select } from "antd";
import { useRef, useState } from "react";
import { MemberSelect, useChosenMember } from "@/gangs/MemberSelect";
import { useErrorMessage } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { useCommonText } from "@/ui/text";
import type { LogSource } from "../model/attempts";
import { useText } from "../text";
import styles from "./log.module.css";
import { LogPane } from "./LogPane";
import type { LogStatus } from "./LogScreen";
import { downloadUrl } from "./reading";
import { useLog } from "./useLog";

export default function LogViewer({ runId, source }: { runId: string; source: LogSource }) {
  const t = useText();
  const common = useCommonText();
  const { node } = source;
  const containers = node.logs.map((each) => each.container);
  const [chosen, setChosen] = useState(source.container);
  const members = node.gang?.members ?? [];
  const [member] = useChosenMember(members);
  const container = member ?? chosen ?? (containers.includes("main") ? "main" : containers[0]);
  const address = { run: runId, node: node.id, attempt: node.attempt, container };
  const place = useRef<HTMLDivElement>(null);
  const { connected, loadEarlier, retry, ...log } = useLog(place, address, t("log.text"));
  const tools = node.gang
    ? members.length > 1 && <MemberSelect members={members} />
    : containers.length > 1 && (
        <Select
          size="small"
          aria-label={t("log.container")}
          value={container}
          onChange={setChosen}
          options={containers.map((value) => ({ value }))}
          popupMatchSelectWidth={false}
        />
      );
  return (
    <LogPane
      {...log}
      place={place}
      tools={tools}
      silence={t(log.complete ? "log.empty" : "log.silent")}
      download={{ href: downloadUrl(address), download: `${node.label}.${container}.log` }}
      onRetry={retry}
    >
      {log.status && log.status.skipped > 0 && <Earlier status={log.status} load={loadEarlier} />}
      {!connected && !log.complete && <div className={styles.notice}>{common("reconnecting")}</div>}
    </LogPane>
  );
}

function Earlier({ status, load }: { status: LogStatus; load: () => Promise<void> }) {
  const t = useText();
  const describe = useErrorMessage();
  const loading = useMutation({ mutationFn: load });
  const sizes = { shown: formatBytes(status.size - status.skipped), size: formatBytes(status.size) };
  return (
    <div className={styles.notice}>
      <span>
        {t("log.tail", sizes)} {status.full && t("log.full")} {loading.error && describe(loading.error)}
      </span>
      {!status.full && (
        <Button size="small" loading={loading.isPending} onClick={() => loading.mutate()}>
          {t("log.earlier")}
        </Button>
      )}
    </div>
  );
}
