import { CopyOutlined, DeleteOutlined, DownloadOutlined, EditOutlined } from "@ant-design/icons";
import { Button, Table, Tooltip, type ButtonProps, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { formatBytes } from "@/ui/format";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { EntryIcon } from "./EntryIcon";
import styles from "./files.module.css";
import { downloadUrl, type Entry, type Place } from "./places";
import { useText } from "./text";
import { useCopyPath } from "./useCopyPath";

interface FileTableProps {
  place: Place;
  entries: Entry[];
  addressOf: (entry: Entry) => string;
  canChange: boolean;
  selected: Entry[];
  onSelect: (entries: Entry[]) => void;
  onMove: (entry: Entry) => void;
  onDelete: (entry: Entry) => void;
}

const isReadable = ({ kind }: Entry) => kind === "file" || kind === "folder";

function RowButton({ label, ...button }: ButtonProps & { label: string }) {
  return (
    <Tooltip title={label} mouseEnterDelay={0.4}>
      <Button type="text" size="small" aria-label={label} {...button} />
    </Tooltip>
  );
}

export function FileTable(props: FileTableProps) {
  const { place, entries, addressOf, canChange, selected, onSelect, onMove, onDelete } = props;
  const t = useText();
  const common = useCommonText();
  const copier = useCopyPath(place.area);

  function name(entry: Entry) {
    const label = (
      <>
        <EntryIcon entry={entry} />
        <span className="truncate" title={entry.name}>
          {entry.name}
        </span>
        {entry.link_target !== null && <small className="truncate">→ {entry.link_target}</small>}
        {(entry.kind === "link" || entry.kind === "special") && (
          <small className="truncate">{t(`unreadable.${entry.kind}`)}</small>
        )}
      </>
    );
    return isReadable(entry) ? (
      <Link to={addressOf(entry)} className={styles.name}>
        {label}
      </Link>
    ) : (
      <span className={styles.name}>{label}</span>
    );
  }

  function actions(entry: Entry) {
    const copying = copier(entry.path);
    return (
      <div className={styles.rowActions}>
        {copying && <RowButton label={copying.label} icon={<CopyOutlined />} onClick={copying.copy} />}
        <RowButton
          label={entry.kind === "folder" ? t("downloadZip") : common("download")}
          icon={<DownloadOutlined />}
          disabled={!isReadable(entry)}
          href={downloadUrl(place, entry)}
          download=""
        />
        {place.area !== "storage" && (
          <RowButton label={t("move")} icon={<EditOutlined />} disabled={!canChange} onClick={() => onMove(entry)} />
        )}
        <RowButton
          label={common("delete")}
          icon={<DeleteOutlined />}
          disabled={!canChange}
          onClick={() => onDelete(entry)}
        />
      </div>
    );
  }

  const inset = () => (canChange ? {} : { style: { paddingInlineStart: 18 } });
  const columns: TableColumnsType<Entry> = [
    { key: "name", title: common("name"), onCell: inset, onHeaderCell: inset, render: (_, entry) => name(entry) },
    {
      key: "size",
      title: t("size"),
      width: 110,
      align: "right",
      render: (_, { size }) => <span className="quiet numeric">{size === null ? "–" : formatBytes(size)}</span>,
    },
    {
      key: "modified",
      title: t("modified"),
      width: 160,
      align: "right",
      responsive: ["md"],
      render: (_, { modified_at: at }) => <span className="quiet">{at ? <Time at={at} /> : "–"}</span>,
    },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 160,
      render: (_, entry) => actions(entry),
    },
  ];
  const rowSelection = {
    selectedRowKeys: selected.map(({ path }) => path),
    onChange: (_: unknown, rows: Entry[]) => onSelect(rows),
    getCheckboxProps: (entry: Entry) => ({ "aria-label": t("select", { name: entry.name }) }),
    columnWidth: 44,
  };
  return (
    <Table
      className={styles.table}
      size="small"
      rowKey="path"
      tableLayout="fixed"
      pagination={false}
      columns={columns}
      dataSource={entries}
      rowSelection={canChange ? rowSelection : undefined}
    />
  );
}
