import {
  AppstoreOutlined,
  ClockCircleOutlined,
  DownloadOutlined,
  HddOutlined,
  TagOutlined,
  UserOutlined,
  WarningOutlined,
} from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { Link, Navigate, useParams } from "react-router";
import { apiUrl } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { DataOfModel } from "@/lineage/Lineage";
import { MetricTiles } from "@/results/MetricTiles";
import { DeployButton } from "@/services/form/DeployButton";
import { Banner } from "@/ui/Banner";
import { Fact, Facts } from "@/ui/Facts";
import { formatBytes } from "@/ui/format";
import { Page, Section } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { AliasDialog } from "./AliasDialog";
import { Files } from "./Files";
import { Lineage } from "./Lineage";
import { Aliases } from "./marks";
import styles from "./models.module.css";
import { MoreActions } from "./MoreActions";
import { useVersion, VERSION, type Version } from "./queries";
import { Signature } from "./Signature";
import { useText } from "./text";
import { measured, useFrameworkName } from "./wording";

export function VersionPage() {
  const project = useProject().name;
  const { model = "", version: which = "" } = useParams();
  return (
    <Loaded query={useVersion(model, which)}>
      {(version) =>
        // An alias may move while the page is open, and a number cannot.
        which === String(version.number) ? (
          <Shown key={version.reference} version={version} />
        ) : (
          <Navigate replace to={paths.modelVersion(project, model, version.number)} />
        )
      }
    </Loaded>
  );
}

function Shown({ version }: { version: Version }) {
  const [t, project] = [useText(), useProject().name];
  const { model, number, description, remarks } = version;
  const metrics = Object.entries(version.metrics).map(([name, value]) => ({
    name,
    format: "RAW" as const,
    ...measured(value),
  }));
  return (
    <Page
      title={`v${number}`}
      trail={[
        { label: useAppText()("models"), to: paths.models(project) },
        { label: model, to: paths.model(project, model) },
      ]}
      badge={<Aliases aliases={version.aliases} />}
      description={<VersionFacts version={version} />}
      actions={<Actions version={version} />}
    >
      {description && <p className={styles.description}>{description}</p>}
      {remarks.length > 0 && (
        <div className={`panel ${styles.remarks}`}>
          <Banner
            label={t("remarks")}
            tone="warning"
            icon={<WarningOutlined aria-hidden />}
            cause={t("remarks")}
            nextStep={remarks.join(" ")}
          />
        </div>
      )}
      {metrics.length > 0 && <MetricTiles metrics={metrics} />}
      <DataOfModel reference={version.reference} />
      <div className={styles.columns}>
        <div>
          <Signature version={version} />
          <Files version={version} />
        </div>
        <div>
          <Services version={version} />
          <Lineage version={version} />
        </div>
      </div>
    </Page>
  );
}

function VersionFacts({ version: { framework, size, creator, created_at } }: { version: Version }) {
  const t = useText();
  return (
    <Facts>
      <Fact icon={<AppstoreOutlined />} label={t("framework")}>
        {useFrameworkName()(framework)}
      </Fact>
      <Fact icon={<HddOutlined />} label={t("size")}>
        {formatBytes(size)}
      </Fact>
      <Fact icon={<ClockCircleOutlined />} label={t("registered")}>
        <Time at={created_at} />
      </Fact>
      {creator && (
        <Fact icon={<UserOutlined />} label={t("creator")}>
          {creator}
        </Fact>
      )}
    </Facts>
  );
}

function Actions({ version }: { version: Version }) {
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const [naming, setNaming] = useState(false);
  const { model, number, description } = version;
  return (
    <>
      <Button icon={<TagOutlined aria-hidden />} onClick={() => setNaming(true)} {...useNeedsRole()}>
        {t("aliases")}
      </Button>
      <Button
        icon={<DownloadOutlined aria-hidden />}
        href={apiUrl(`${VERSION}/archive`, { project, model, version: number })}
        download
      >
        {common("download")}
      </Button>
      <DeployButton version={version} type="primary" />
      <MoreActions target={{ model, number }} description={description} />
      {naming && <AliasDialog version={version} onClose={() => setNaming(false)} />}
    </>
  );
}

function Services({ version: { used_by: uses } }: { version: Version }) {
  const [t, project] = [useText(), useProject().name];
  return (
    <Section title={t("usedBy")}>
      {uses.length ? (
        <ul className={styles.rows}>
          {uses.map(({ name, detail }) => (
            <li key={`${name} ${detail}`}>
              <Link to={paths.service(project, name)} className="truncate">
                {name}
              </Link>
              <span className="quiet">{detail}</span>
            </li>
          ))}
        </ul>
      ) : (
        <p className={styles.note}>{t("unused")}</p>
      )}
    </Section>
  );
}
