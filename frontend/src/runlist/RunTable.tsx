import { PlayCircleOutlined } from "@ant-design/icons";
import type { UseQueryResult } from "@tanstack/react-query";
import { Alert, Table, type TableProps } from "antd";
import { useState, type MouseEvent, type ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Page } from "@/api/client";
import { paths } from "@/app/paths";
import { useErrorMessage } from "@/ui/errors";
import { Pager } from "@/ui/Pager";
import { Empty, Loaded } from "@/ui/states";
import { useRunColumns } from "./columns";
import { useRuns, type Run, type RunFilter } from "./queries";
import styles from "./runlist.module.css";
import { useText } from "./text";

const EMBEDDED_PAGE = 10;

/** A list for another page to embed. It pages by itself. */
export function RunTable({ filter }: { filter: RunFilter }) {
  return <EmbeddedRuns key={JSON.stringify(filter)} filter={filter} />;
}

function EmbeddedRuns({ filter }: { filter: RunFilter }) {
  const t = useText();
  const [cursor, setCursor] = useState<string>();
  const empty = <Empty icon={<PlayCircleOutlined />} title={t("none")} description={t("noneHere")} />;
  return <PagedRuns runs={useRuns(filter, cursor, EMBEDDED_PAGE)} cursor={cursor} onCursor={setCursor} empty={empty} />;
}

interface PagedRunsProps {
  runs: UseQueryResult<Page<Run>>;
  cursor: string | undefined;
  onCursor: (cursor: string | undefined) => void;
  empty: ReactNode;
  selection?: TableProps<Run>["rowSelection"];
}

export function PagedRuns({ runs, cursor, onCursor, empty, selection }: PagedRunsProps) {
  const t = useText();
  const describe = useErrorMessage();
  const navigate = useNavigate();
  const columns = useRunColumns(runs.data?.items ?? []);

  // The name is the row's link. For the mouse, the rest of the row leads there too.
  function open(run: Run, event: MouseEvent) {
    const own = (event.target as Element).closest("a, button, label, .ant-table-selection-column");
    if (!own && !getSelection()?.toString()) void navigate(paths.run(run.project, run.id));
  }

  return (
    <Loaded query={runs}>
      {({ items, next_cursor }) => (
        <div aria-busy={runs.isPlaceholderData} className={styles.list}>
          {runs.error && <Alert banner title={t("stale", { cause: describe(runs.error) })} />}
          {items.length ? (
            <Table
              size="middle"
              rowKey="id"
              tableLayout="fixed"
              scroll={{ x: 860 }}
              columns={columns}
              dataSource={items}
              pagination={false}
              rowSelection={selection}
              rowClassName={styles.row}
              onRow={(run) => ({ onClick: (event) => open(run, event) })}
            />
          ) : (
            empty
          )}
          <Pager cursor={cursor} next={runs.isPlaceholderData ? null : next_cursor} onChange={onCursor} />
        </div>
      )}
    </Loaded>
  );
}
