import { DownloadOutlined, DownOutlined, SearchOutlined, UpOutlined } from "@ant-design/icons";
import { useMutation } from "@tanstack/react-query";
import { Button, Checkbox, Input, type InputRef, Select, Tooltip } from "antd";
import { type KeyboardEvent, useDeferredValue, useEffect, useRef, useState } from "react";
import { useErrorMessage } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { Failure, Loading } from "@/ui/states";
import type { LogSource } from "../model/attempts";
import { useText } from "../text";
import styles from "./log.module.css";
import type { LogStatus } from "./LogScreen";
import { downloadUrl } from "./reading";
import { useLog } from "./useLog";

export default function LogViewer({ runId, source }: { runId: string; source: LogSource }) {
  const t = useText();
  const { node } = source;
  const containers = node.logs.map((each) => each.container);
  const [chosen, setChosen] = useState(source.container);
  const container = chosen ?? (containers.includes("main") ? "main" : containers[0]);
  const address = { run: runId, node: node.id, attempt: node.attempt, container };
  const place = useRef<HTMLDivElement>(null);
  const searchBox = useRef<InputRef>(null);
  const { screen, status, complete, connected, error, loadEarlier, retry } = useLog(place, address, t("log.text"));
  const [typed, setTyped] = useState("");
  const [wrapped, setWrapped] = useState(false);
  const query = useDeferredValue(typed);
  useEffect(() => screen?.search(query), [screen, query]);
  useEffect(() => screen?.wrap(wrapped), [screen, wrapped]);

  // The browser's own search would see only the lines on the screen.
  function catchFind(event: KeyboardEvent) {
    if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    searchBox.current?.select();
  }

  const matches = status?.matches ?? 0;
  const found = matches ? `${((status?.match ?? 0) + 1).toLocaleString("en")}/${matches.toLocaleString("en")}` : "0";
  return (
    <div className={styles.viewer} onKeyDown={catchFind}>
      <div className={styles.tools}>
        {containers.length > 1 && (
          <Select
            size="small"
            aria-label={t("log.container")}
            value={container}
            onChange={setChosen}
            options={containers.map((value) => ({ value }))}
            popupMatchSelectWidth={false}
          />
        )}
        <Input
          ref={searchBox}
          size="small"
          role="searchbox"
          className={styles.search}
          aria-label={t("log.search")}
          placeholder={t("log.search")}
          prefix={<SearchOutlined aria-hidden className="quiet" />}
          suffix={<output className="quiet numeric">{query && found}</output>}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onPressEnter={(event) => screen?.stepMatch(event.shiftKey ? -1 : 1)}
        />
        {([-1, 1] as const).map((by) => (
          <Button
            key={by}
            size="small"
            type="text"
            aria-label={t(by < 0 ? "log.previous" : "log.next")}
            icon={by < 0 ? <UpOutlined aria-hidden /> : <DownOutlined aria-hidden />}
            disabled={!matches}
            onClick={() => screen?.stepMatch(by)}
          />
        ))}
        <Checkbox checked={wrapped} onChange={(event) => setWrapped(event.target.checked)}>
          {t("log.wrap")}
        </Checkbox>
        {!complete && (
          <Checkbox checked={status?.following ?? true} onChange={(event) => screen?.follow(event.target.checked)}>
            {t("log.follow")}
          </Checkbox>
        )}
        <Tooltip title={t("log.download")} placement="topRight">
          <Button
            size="small"
            type="text"
            aria-label={t("log.download")}
            icon={<DownloadOutlined aria-hidden />}
            href={downloadUrl(address)}
            download={`${node.label}.${container}.log`}
          />
        </Tooltip>
      </div>
      {status && status.skipped > 0 && <Earlier status={status} load={loadEarlier} />}
      {!connected && !complete && <div className={styles.notice}>{t("reconnecting")}</div>}
      <div className={styles.screen}>
        <div ref={place} role="log" aria-live="off" aria-label={t("log.label")} data-lines={status?.lines} />
        {!status?.size && (
          <div className={styles.cover}>
            {error ? <Failure error={error} onRetry={retry} /> : !status?.loaded && <Loading />}
            {status?.loaded && <p className="quiet">{t(complete ? "log.empty" : "log.silent")}</p>}
          </div>
        )}
      </div>
    </div>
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
