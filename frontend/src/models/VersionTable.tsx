import type { TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ABSENT } from "@/results/comparisonRows";
import { formatMetric } from "@/results/numbers";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { DeployButton } from "@/services/form/DeployButton";
import { formatBytes } from "@/ui/format";
import { Time } from "@/ui/time";
import { Aliases, ServiceLinks, VersionLink } from "./marks";
import type { VersionSummary } from "./queries";
import { useText } from "./text";
import { measured, useFrameworkName } from "./wording";

const SHOWN_METRICS = 3;

interface VersionTableProps {
  versions: VersionSummary[];
  chosen: number[];
  onChoose: (numbers: string[]) => void;
}

export function VersionTable({ versions, chosen, onChoose }: VersionTableProps) {
  const [t, project, frameworkName] = [useText(), useProject().name, useFrameworkName()];
  const metrics = [...new Set(versions.flatMap((each) => Object.keys(each.metrics)))].slice(0, SHOWN_METRICS);
  const columns: TableColumnsType<VersionSummary> = [
    {
      key: "version",
      title: t("version"),
      render: (_, version) => (
        <>
          <div className={list.name}>
            <VersionLink version={version} />
            <Aliases aliases={version.aliases} />
          </div>
          <div className={`truncate ${list.detail}`} title={version.description}>
            {version.description}
          </div>
        </>
      ),
    },
    ...metrics.map((name) => ({
      key: `metric ${name}`,
      title: name,
      width: 100,
      ellipsis: true,
      className: "numeric",
      render: (_: unknown, version: VersionSummary) => {
        const value = new Map(Object.entries(version.metrics)).get(name);
        return value === undefined ? ABSENT : <span title={String(value)}>{formatMetric(measured(value))}</span>;
      },
    })),
    {
      key: "framework",
      title: t("framework"),
      width: 130,
      render: (_, { framework, size }) => (
        <>
          {frameworkName(framework)}
          <div className={list.detail}>{formatBytes(size)}</div>
        </>
      ),
    },
    {
      key: "services",
      title: t("usedBy"),
      width: 130,
      ellipsis: true,
      hidden: !versions.some((each) => each.used_by.length),
      render: (_, version) => <ServiceLinks version={version} />,
    },
    {
      key: "registered",
      title: t("registered"),
      width: 160,
      render: (_, { created_at, creator, run_id, run_name }) => (
        <>
          <Time at={created_at} />
          <div className={`truncate ${list.detail}`}>
            {run_id ? <Link to={paths.run(project, run_id)}>{run_name}</Link> : creator}
          </div>
        </>
      ),
    },
    {
      key: "deploy",
      title: <span className="offscreen">{t("actions")}</span>,
      width: 130,
      align: "right",
      render: (_, version) => <DeployButton version={version} size="small" />,
    },
  ];
  return (
    <ListTable
      rowKey="number"
      scroll={{ x: 780 + 100 * metrics.length }}
      columns={columns}
      dataSource={versions}
      rowSelection={{
        columnWidth: 44,
        selectedRowKeys: chosen,
        preserveSelectedRowKeys: true,
        getCheckboxProps: ({ number }) => ({ "aria-label": t("compare.choose", { number }) }),
        onChange: (keys) => onChoose(keys.map(String)),
      }}
    />
  );
}
