import { CaretRightOutlined, ConsoleSqlOutlined } from "@ant-design/icons";
import { Button, Select } from "antd";
import { type KeyboardEvent, useState } from "react";
import { OperationFailure, OperationProgress } from "@/operations/OperationStatus";
import { CodeEditor } from "@/ui/CodeEditor";
import { Refusal } from "@/ui/ProblemList";
import { Empty } from "@/ui/states";
import { CopyDialog } from "./CopyDialog";
import type { Source } from "./queries";
import { ResultTable } from "./ResultTable";
import styles from "./sources.module.css";
import { useText } from "./text";
import type { ConsoleSession } from "./useConsole";

const ROWS = [100, 1000, 10_000];
const SECONDS = [10, 30, 120, 300];

export function Console({ source, session }: { source: Source; session: ConsoleSession }) {
  const t = useText();
  const { sql, limits, setLimits, operation, result, asked, busy, error } = session;
  const [isSaving, setSaving] = useState(false);

  // Before the editor sees it, which would add a line.
  function runOnKeys(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) session.run();
  }

  return (
    <>
      <div className={styles.console} onKeyDownCapture={runOnKeys}>
        <CodeEditor
          language="sql"
          label="SQL"
          minLines={6}
          placeholder={source.kind === "s3" ? "SELECT * FROM 'events/*.parquet'" : "SELECT * FROM …"}
          value={sql}
          onChange={session.setSql}
        />
        <div className={styles.controls}>
          <Button
            type="primary"
            icon={<CaretRightOutlined aria-hidden />}
            disabled={!sql.trim() || busy}
            aria-keyshortcuts="Control+Enter Meta+Enter"
            onClick={() => session.run()}
          >
            {t("sql.run")}
          </Button>
          <Select
            aria-label={t("sql.rowLimit")}
            popupMatchSelectWidth={false}
            value={limits.max_rows}
            options={ROWS.map((value) => ({ value, label: t("sql.upToRows", { rows: value.toLocaleString() }) }))}
            onChange={(rows) => setLimits({ ...limits, max_rows: rows })}
          />
          <Select
            aria-label={t("sql.timeLimit")}
            popupMatchSelectWidth={false}
            value={limits.max_seconds}
            options={SECONDS.map((value) => ({ value, label: t("sql.upToSeconds", { seconds: value }) }))}
            onChange={(seconds) => setLimits({ ...limits, max_seconds: seconds })}
          />
          <Button disabled={!sql.trim()} onClick={() => setSaving(true)}>
            {t("copy.verb")}
          </Button>
        </div>
        <Refusal error={error} />
        {operation && busy && <OperationProgress operation={operation} onCancel={session.cancel} />}
        {operation && <OperationFailure operation={operation} onChoice={(choice) => session.run(asked?.sql, choice)} />}
      </div>
      {result && <ResultTable key={operation?.id} result={result} />}
      {!asked && <Empty icon={<ConsoleSqlOutlined />} title={t("sql.empty")} description={t("sql.emptyHelp")} />}
      {isSaving && (
        <CopyDialog
          source={source.name}
          rows={{ sql, options: asked?.sql === sql ? asked.options : undefined }}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}
