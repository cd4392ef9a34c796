import { Button, type TableColumnsType } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { useOperation } from "@/operations/queries";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { Copyable } from "@/ui/Copyable";
import { useReportError } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import styles from "./datasets.module.css";
import { FilePages } from "./FilePages";
import { type DatasetFile, useContentUrl, useRefresh, useVersionWithout, type Version } from "./queries";
import { useText } from "./text";

export function FileList({ version }: { version: Version }) {
  const [t, url] = [useText(), useContentUrl(version)];
  const [chosen, choose] = useState<string[]>([]);
  const selection = {
    selectedRowKeys: chosen,
    preserveSelectedRowKeys: true,
    getCheckboxProps: ({ path }: DatasetFile) => ({ name: "file", "aria-label": path }),
    onChange: (keys: unknown[]) => choose(keys.map(String)),
  };
  const canChoose = useCan("developer") && version.file_count > 1;
  const link = ({ path }: DatasetFile) => (
    <a href={url("file", { path })} title={path} download>
      {path}
    </a>
  );
  const digest = ({ sha256 }: DatasetFile) => (
    <span className="mono quiet" title={sha256}>
      {sha256.slice(0, 12)}
    </span>
  );
  const columns: TableColumnsType<DatasetFile> = [
    { key: "path", title: t("files.path"), ellipsis: true, render: (_, file) => link(file) },
    { key: "sha256", title: "SHA-256", width: 160, render: (_, file) => digest(file) },
    { key: "size", title: t("size"), width: 120, className: "numeric", render: (_, { size }) => formatBytes(size) },
  ];
  return (
    <div className={styles.stack}>
      <FilePages version={version} limit={100}>
        {(files) => (
          <ListTable
            rowKey="path"
            columns={columns}
            dataSource={files}
            rowSelection={canChoose ? selection : undefined}
          />
        )}
      </FilePages>
      <div className={styles.checksum}>
        <span className="quiet">{t("files.checksum")}</span>
        <Copyable text={version.checksum} label={t("files.copyChecksum")} />
      </div>
      {chosen.length > 0 && <Removal version={version} chosen={chosen} />}
    </div>
  );
}

function Removal({ version, chosen }: { version: Version; chosen: string[] }) {
  const [t, project, navigate] = [useText(), useProject().name, useNavigate()];
  const [request, report, refresh] = [useVersionWithout(version), useReportError(), useRefresh()];
  const { busy } = useOperation(project, request.data?.id, {
    onEnded: ({ failure, result }) => {
      if (failure) return report(failure.message);
      refresh();
      void navigate(paths.datasetVersion(project, version.dataset, Number(result?.number), { tab: "files" }));
    },
  });
  return (
    <div className={list.selection}>
      <strong>{t("count.files", { count: chosen.length, amount: chosen.length.toLocaleString() })}</strong>
      <Button loading={request.isPending || busy} onClick={() => request.mutate(chosen, { onError: report })}>
        {t("files.without")}
      </Button>
    </div>
  );
}
