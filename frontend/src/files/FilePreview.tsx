import { FileOutlined, FileUnknownOutlined } from "@ant-design/icons";
import { Segmented } from "antd";
import { useState, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { CodeEditor } from "@/ui/CodeEditor";
import { formatBytes } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Empty, ErrorBoundary } from "@/ui/states";
import { EntryIcon } from "./EntryIcon";
import { indentJson } from "./json";
import styles from "./preview.module.css";
import { useText } from "./text";

type Preview = Schemas["FilePreview"];
const LANGUAGES = new Map(Object.entries({ py: "python", sh: "shell", yml: "yaml", yaml: "yaml", json: "json" }));
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MAX_CELLS = 6000;

/** What the server made of a file's start. With `fill` it takes its parent's height. */
export function FilePreview({ preview, fill }: { preview: Preview; fill?: boolean }) {
  const t = useText();
  const [asText, setAsText] = useState(false);
  const { kind, name, size, encoding, packed, columns, entries } = preview;
  const hasTwoViews = kind === "table" || kind === "markdown" || kind === "json";
  const rows = preview.rows.slice(0, Math.floor(MAX_CELLS / (columns.length || 1)));
  const truncated = preview.truncated || rows.length < preview.rows.length;
  const facts = [
    packed && t("preview.inside", { name }),
    size !== null && formatBytes(size),
    encoding?.toUpperCase(),
    kind === "table" &&
      `${t("preview.rows", { count: rows.length })} × ${t("preview.columns", { count: columns.length })}`,
    kind === "archive" && t("items", { count: entries.length }),
    truncated && kind !== "image" && t("preview.truncated"),
  ];
  return (
    <div className={styles.preview} data-fill={fill}>
      <div className={styles.bar}>
        <span className="quiet">{facts.filter(Boolean).join(" · ")}</span>
        {hasTwoViews && (
          <Segmented
            size="small"
            value={asText}
            onChange={setAsText}
            options={[
              { value: false, label: t(`preview.${kind}`) },
              { value: true, label: t("preview.source") },
            ]}
          />
        )}
      </div>
      {kind === "table" && !asText && preview.preamble.length > 0 && (
        <pre className={styles.preamble}>{preview.preamble.join("\n")}</pre>
      )}
      <ErrorBoundary key={name}>
        <Content preview={{ ...preview, rows, kind: hasTwoViews && asText ? "text" : kind }} fill={fill} />
      </ErrorBoundary>
    </div>
  );
}

function Content({ preview, fill }: { preview: Preview; fill?: boolean }) {
  const t = useText();
  const { kind, name, image, entries } = preview;
  const text = preview.text ?? "";
  if (preview.size === 0) return <Empty icon={<FileOutlined />} title={t("preview.empty")} />;
  if (kind === "text" || kind === "json") {
    const language = kind === "json" ? kind : LANGUAGES.get(name.split(".").at(-1)?.toLowerCase() ?? "");
    const value = kind === "json" ? indentJson(text) : text.replace(/\r\n?/g, "\n");
    return (
      <div className={fill ? styles.frame : undefined} data-kind="code">
        <CodeEditor value={value} language={language} label={name} fill={fill} maxHeight={420} minLines={1} />
      </div>
    );
  }
  const frame = (content: ReactNode) => (
    <div className={styles.frame} data-kind={kind} tabIndex={0} role="group" aria-label={name}>
      {content}
    </div>
  );
  if (kind === "table") return frame(<Cells columns={preview.columns} rows={preview.rows} />);
  if (kind === "markdown") return frame(<Markdown>{text}</Markdown>);
  if (kind === "image" && image) return frame(<img src={image} alt={name} />);
  if (kind === "archive") {
    const items = entries.map((entry, at) => (
      <li key={at}>
        <EntryIcon entry={{ name: entry.name, kind: entry.is_folder ? "folder" : "file" }} />
        <span className="truncate" title={entry.name}>
          {entry.name}
        </span>
        {!entry.is_folder && <span className="quiet numeric">{formatBytes(entry.size)}</span>}
      </li>
    ));
    return frame(<ul>{items}</ul>);
  }
  const title = t(kind === "image" ? "preview.largeImage" : "preview.binary");
  return <Empty icon={<FileUnknownOutlined />} title={title} description={t("preview.downloadIt")} />;
}

function Cells({ columns, rows }: Pick<Preview, "columns" | "rows">) {
  const numeric = columns.map((_, at) => rows.length > 0 && rows.every((row) => !row[at] || NUMBER.test(row[at])));
  return (
    <table className={styles.cells}>
      <thead>
        <tr>
          <td />
          {columns.map((column, at) => (
            <th key={at} scope="col" title={column} data-numeric={numeric[at]}>
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, number) => (
          <tr key={number}>
            <td>{number + 1}</td>
            {row.map((cell, at) => (
              <td key={at} title={cell} data-numeric={numeric[at]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
