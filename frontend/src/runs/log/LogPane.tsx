import { DownloadOutlined, DownOutlined, SearchOutlined, UpOutlined } from "@ant-design/icons";
import { Button, Checkbox, Input, type InputRef, Tooltip } from "antd";
import { type KeyboardEvent, type ReactNode, type Ref, useDeferredValue, useEffect, useRef, useState } from "react";
import { Failure, Loading } from "@/ui/states";
import { useText } from "../text";
import styles from "./log.module.css";
import type { LogScreen, LogStatus } from "./LogScreen";

interface LogPaneProps {
  /** Where `screen` is to be made. */
  place: Ref<HTMLDivElement>;
  screen: LogScreen | undefined;
  status: LogStatus | undefined;
  /** Nothing will be added. */
  complete: boolean;
  /** What stands for a log with no text. */
  silence: string;
  error: unknown;
  onRetry?: () => unknown;
  download: { href: string; download: string } | { onClick: () => void };
  /** Before the search box. */
  tools?: ReactNode;
  /** Notices above the text. */
  children?: ReactNode;
}

/** A log with its search, wrapping and following, wherever its text comes from. */
export function LogPane(props: LogPaneProps) {
  const { place, screen, status, complete, silence, error, onRetry, download, tools, children } = props;
  const t = useText();
  const searchBox = useRef<InputRef>(null);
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
        {tools}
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
            {...download}
          />
        </Tooltip>
      </div>
      {children}
      <div className={styles.screen}>
        <div ref={place} role="log" aria-live="off" aria-label={t("log.label")} data-lines={status?.lines} />
        {!status?.size && (
          <div className={styles.cover}>
            {error ? <Failure error={error} onRetry={onRetry} /> : !status?.loaded && <Loading />}
            {status?.loaded && <p className="quiet">{silence}</p>}
          </div>
        )}
      </div>
    </div>
  );
}
