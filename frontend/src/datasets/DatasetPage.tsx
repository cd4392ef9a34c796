import {
  ClockCircleOutlined,
  DatabaseOutlined,
  HddOutlined,
  LoginOutlined,
  TagsOutlined,
  UserOutlined,
} from "@ant-design/icons";
import { Button, Tabs, Tag } from "antd";
import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { LineageGraph } from "@/lineage/Lineage";
import { RunningOperations } from "@/operations/RunningOperations";
import { useAddress } from "@/ui/address";
import { Fact, Facts } from "@/ui/Facts";
import { formatBytes } from "@/ui/format";
import { Page } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { ColumnCards } from "./ColumnCards";
import styles from "./datasets.module.css";
import { DownloadButton } from "./DownloadButton";
import { FileList } from "./FileList";
import { Gallery } from "./Gallery";
import { KindIcon, Origin, useContents } from "./marks";
import { MoreActions } from "./MoreActions";
import { Notes } from "./Notes";
import { Preview } from "./Preview";
import { type Dataset, useDataset, useRefresh, useVersion, type Version } from "./queries";
import { useText } from "./text";
import { useUploading } from "./useUploading";
import { VersionTable } from "./VersionTable";

/** Shows the version that its address names, or the newest. */
export function DatasetPage() {
  const { dataset: name = "", version } = useParams();
  return (
    <Loaded query={useDataset(name)}>
      {(dataset) => {
        const which = version && version !== "latest" ? version : dataset.latest?.number;
        return which ? <OfVersion dataset={dataset} which={String(which)} /> : <Frame dataset={dataset} />;
      }}
    </Loaded>
  );
}

function OfVersion({ dataset, which }: { dataset: Dataset; which: string }) {
  return (
    <Loaded query={useVersion(dataset.name, which)}>
      {(version) => <Frame key={version.reference} dataset={dataset} version={version} />}
    </Loaded>
  );
}

function Frame({ dataset, version }: { dataset: Dataset; version?: Version }) {
  const [t, project, refresh, uploading] = [useText(), useProject().name, useRefresh(), useUploading(dataset)];
  const isOlder = version && dataset.latest && version.number < dataset.latest.number;
  const descriptions = [...new Set([dataset.description, version?.description])].filter(Boolean);
  return (
    <Page
      title={dataset.name}
      trail={[{ label: useAppText()("datasets"), to: paths.datasets(project) }]}
      badge={
        version && (
          <Tag color={isOlder ? "warning" : undefined}>
            {t(isOlder ? "older" : "number", { number: version.number })}
          </Tag>
        )
      }
      description={version && <VersionFacts version={version} />}
      actions={
        <>
          {version && <DownloadButton version={version} />}
          {version && <LabelButton version={version} />}
          {uploading.button}
          <MoreActions target={{ dataset: dataset.name }} description={dataset.description} />
        </>
      }
    >
      {descriptions.map((text) => (
        <p key={text} className={styles.description}>
          {text}
        </p>
      ))}
      {!uploading.dialog && (
        <RunningOperations project={project} target={`datasets/${dataset.name}`} onEnded={refresh} />
      )}
      {version ? (
        <Contents version={version} />
      ) : (
        <div className="panel">
          <Empty icon={<DatabaseOutlined />} title={t("noVersions")}>
            {uploading.button}
          </Empty>
        </div>
      )}
      {uploading.dialog}
    </Page>
  );
}

function VersionFacts({ version }: { version: Version }) {
  const [t, contents] = [useText(), useContents()];
  return (
    <Facts>
      <Fact icon={<KindIcon kind={version.kind} />} label={t("contents")}>
        {contents(version)}
      </Fact>
      <Fact icon={<HddOutlined />} label={t("size")}>
        {formatBytes(version.size)}
      </Fact>
      <Fact icon={<LoginOutlined />} label={t("origin.title")}>
        <Origin origin={version.origin} />
      </Fact>
      {version.creator && (
        <Fact icon={<UserOutlined />} label={t("creator")}>
          {version.creator}
        </Fact>
      )}
      <Fact icon={<ClockCircleOutlined />} label={t("created")}>
        <Time at={version.created_at} />
      </Fact>
    </Facts>
  );
}

function LabelButton({ version: { reference, columns, file_kinds: kinds } }: { version: Version }) {
  const [t, project, navigate, needsRole] = [useText(), useProject().name, useNavigate(), useNeedsRole()];
  if (!(kinds.image || kinds.audio || kinds.text || columns?.some(({ type }) => type === "text"))) return null;
  const open = () => void navigate(paths.newLabelling(project, reference));
  return (
    <Button icon={<TagsOutlined aria-hidden />} onClick={open} {...needsRole}>
      {t("label")}
    </Button>
  );
}

type Tab = "preview" | "statistics" | "gallery" | "files" | "versions" | "lineage";

function Contents({ version }: { version: Version }) {
  const t = useText();
  const [address, change] = useAddress();
  const own: [Tab, ReactNode][] =
    version.kind === "table"
      ? [
          ["preview", <Preview version={version} />],
          ["statistics", <ColumnCards version={version} />],
        ]
      : [["gallery", <Gallery version={version} />]];
  const tabs: [Tab, ReactNode][] = [
    ...own,
    ["files", <FileList version={version} />],
    ["versions", <VersionTable shown={version} />],
    [
      "lineage",
      <div className="panel">
        <LineageGraph kind="dataset" name={version.reference} />
      </div>,
    ],
  ];
  return (
    <>
      <Notes version={version} />
      <Tabs
        destroyOnHidden
        activeKey={(tabs.find(([key]) => key === address.get("tab")) ?? tabs[0])?.[0]}
        items={tabs.map(([key, children]) => ({ key, label: t(`tabs.${key}`), children }))}
        onChange={(tab) => change({ tab, search: null, kind: null, file: null })}
      />
    </>
  );
}
