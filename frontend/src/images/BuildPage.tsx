import {
  ApartmentOutlined,
  BuildOutlined,
  CalendarOutlined,
  DatabaseOutlined,
  FieldTimeOutlined,
  UserOutlined,
} from "@ant-design/icons";
import { Button, Tabs } from "antd";
import { useState } from "react";
import { Link, Navigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useMe, useProject } from "@/app/session";
import tabs from "@/runs/tabs/tabs.module.css";
import { useAddress } from "@/ui/address";
import { CodeEditor } from "@/ui/CodeEditor";
import { Fact, Facts } from "@/ui/Facts";
import { formatBytes } from "@/ui/format";
import { Page } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Loaded } from "@/ui/states";
import { Duration, Time } from "@/ui/time";
import { BuildDialog } from "./BuildDialog";
import { BuildBanner, BuildLog, BuildPhase } from "./BuildState";
import { CancelButton, DebugButton } from "./buttons";
import styles from "./images.module.css";
import { type Build, isUnderWay, useBuild, useLiveBuild } from "./queries";
import { recipeOf } from "./recipes";
import { shortName } from "./references";
import { useText } from "./text";

export function BuildPage() {
  const project = useProject().name;
  return (
    <Loaded query={useBuild(Number(useParams().build))}>
      {(build) =>
        build.project === project ? (
          <LivePage key={build.id} known={build} />
        ) : (
          <Navigate replace to={paths.build(build.project, build.id)} />
        )
      }
    </Loaded>
  );
}

function LivePage({ known }: { known: Build }) {
  const t = useText();
  const needsRole = useNeedsRole();
  const { build, log, connected } = useLiveBuild(known);
  const { project, method, workload } = build;
  const isAuthor = useMe().username === build.created_by;
  const [search, change] = useAddress();
  const [repeating, setRepeating] = useState(false);
  const tab = method !== "shell" && search.get("tab") === "recipe" ? "recipe" : "log";
  // The form uploads no modules, so it would build the image without them.
  const fitsForm = method === "dockerfile" || (method === "packages" && !recipeOf(build).modules?.length);

  const actions = isUnderWay(build) ? (
    <CancelButton build={build} />
  ) : (
    <>
      {fitsForm && (
        <Button {...needsRole} onClick={() => setRepeating(true)}>
          {t("build.again")}
        </Button>
      )}
      {build.phase === "Succeeded" && <DebugButton image={build.reference} />}
    </>
  );
  return (
    <Page
      fill
      title={shortName(build.reference)}
      trail={[{ label: t("tabs.builds"), to: paths.images(project, { tab: "builds" }) }]}
      badge={
        <span role="status" aria-label={t("state")} className={styles.badge}>
          <BuildPhase build={build} />
        </span>
      }
      description={<BuildFacts build={build} connected={connected} />}
      actions={actions}
    >
      <BuildBanner build={build}>
        {workload && isAuthor && (method === "shell" || isUnderWay(build)) && (
          <Link to={paths.workload(project, workload)}>{t(method === "shell" ? "toShell" : "toTimeline")}</Link>
        )}
      </BuildBanner>
      {method !== "shell" && (
        <Tabs
          className={tabs.tabs}
          activeKey={tab}
          items={(["log", "recipe"] as const).map((key) => ({ key, label: t(`tabs.${key}`) }))}
          onChange={(tab) => change({ tab })}
        />
      )}
      <div className={styles.sheet}>
        {tab === "log" ? <BuildLog build={build} text={log} /> : <Recipe build={build} />}
      </div>
      {repeating && <BuildDialog earlier={build} onClose={() => setRepeating(false)} />}
    </Page>
  );
}

function BuildFacts({ build, connected }: { build: Build; connected: boolean }) {
  const t = useText();
  return (
    <Facts connected={connected}>
      <Fact icon={<BuildOutlined />} label={t("madeFrom")}>
        {t(`method.${build.method}`)}
      </Fact>
      <Fact icon={<ApartmentOutlined />} label={t("base")}>
        <span title={build.parent}>{shortName(build.parent)}</span>
      </Fact>
      <Fact icon={<UserOutlined />} label={t("author")}>
        {build.created_by}
      </Fact>
      <Fact icon={<CalendarOutlined />} label={t("created")}>
        <Time at={build.created_at} />
      </Fact>
      {build.started_at && (
        <Fact icon={<FieldTimeOutlined />} label={t("duration")}>
          <Duration from={build.started_at} to={build.finished_at} />
        </Fact>
      )}
      {build.layer_size !== null && (
        <Fact icon={<DatabaseOutlined />} label={t("size")}>
          +{formatBytes(build.layer_size)}
        </Fact>
      )}
    </Facts>
  );
}

function Recipe({ build }: { build: Build }) {
  const t = useText();
  const { text, apt = [], pip = [] } = recipeOf(build);
  const lists = Object.entries({ apt, pip }).filter(([, lines]) => lines.length);
  const value = text ?? lists.map(([name, lines]) => [`# ${name}`, ...lines].join("\n")).join("\n\n");
  return <CodeEditor fill language="dockerfile" label={t("tabs.recipe")} value={value} />;
}
