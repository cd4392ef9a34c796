import {
  CloudServerOutlined,
  DashboardOutlined,
  DeleteOutlined,
  DeploymentUnitOutlined,
  NodeExpandOutlined,
  UserOutlined,
} from "@ant-design/icons";
import { Tabs } from "antd";
import { lazy, Suspense, useState } from "react";
import { Link, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useText as useAppText } from "@/app/text";
import tabs from "@/runs/tabs/tabs.module.css";
import { useAddress } from "@/ui/address";
import { FactList } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { Empty, ErrorBoundary, Loaded, Loading } from "@/ui/states";
import { placeText, resourcesText } from "@/workloads/wording";
import { Actions } from "./Actions";
import { ServiceState, Subject } from "./marks";
import { Notices } from "./Notices";
import { type Service, type ServiceEvent, useLiveService, useService } from "./queries";
import styles from "./services.module.css";
import { Keys } from "./tabs/Keys";
import { Overview } from "./tabs/Overview";
import { Replicas } from "./tabs/Replicas";
import { Revisions } from "./tabs/Revisions";
import { Settings } from "./tabs/Settings";
import { Timeline } from "./tabs/Timeline";
import { useText } from "./text";

const Playground = lazy(() => import("./playground/Playground"));
const TABS = {
  overview: Overview,
  playground: null,
  revisions: Revisions,
  replicas: Replicas,
  timeline: Timeline,
  keys: Keys,
  settings: Settings,
};
const TAB_NAMES = Object.keys(TABS) as (keyof typeof TABS)[];

export function ServicePage() {
  return (
    <Loaded query={useService(useParams().service ?? "")}>
      {(service) => <LivePage key={`${service.project}/${service.name}`} service={service} />}
    </Loaded>
  );
}

function LivePage({ service }: { service: Service }) {
  const t = useText();
  const { events, connected, deleted } = useLiveService(service);
  const above = { label: useAppText()("services"), to: paths.services(service.project) };
  if (deleted) {
    return (
      <Empty icon={<DeleteOutlined />} title={t("deleted", { name: service.name })}>
        <Link to={above.to}>{above.label}</Link>
      </Empty>
    );
  }
  return (
    <Page
      fill
      title={service.name}
      trail={[above]}
      badge={
        <span role="status" aria-label={t("state")} className={styles.badge}>
          <ServiceState state={service.state} />
        </span>
      }
      description={<ServiceFacts service={service} connected={connected} />}
      actions={<Actions service={service} />}
    >
      <Notices service={service} />
      <Body service={service} events={events} />
    </Page>
  );
}

function ServiceFacts({ service, connected }: { service: Service; connected: boolean }) {
  const t = useText();
  const { current, ready_replicas: ready, wanted_replicas: wanted } = service;
  const facts = [
    [DeploymentUnitOutlined, t("serves"), <Subject revision={current} />],
    [NodeExpandOutlined, t("replicas.title"), t("replicas.ready", { ready, wanted })],
    [CloudServerOutlined, t("place"), placeText(current.spec)],
    [DashboardOutlined, t("resources"), resourcesText(current.spec)],
    [UserOutlined, t("creator"), service.creator],
  ] as const;
  return <FactList facts={facts} connected={connected} />;
}

function Body({ service, events }: { service: Service; events: ServiceEvent[] }) {
  const t = useText();
  const [address, change] = useAddress();
  const tab = TAB_NAMES.find((each) => each === address.get("tab")) ?? "overview";
  const Content = TABS[tab];
  const [hasPlayed, setHasPlayed] = useState(false);
  if (!Content && !hasPlayed) setHasPlayed(true);
  return (
    <>
      <Tabs
        className={tabs.tabs}
        activeKey={tab}
        items={TAB_NAMES.map((key) => ({ key, label: t(`tabs.${key}`) }))}
        onChange={(tab) => change({ tab, revision: null, replica: null }, { push: true })}
      />
      <ErrorBoundary key={tab}>{Content && <Content service={service} events={events} />}</ErrorBoundary>
      {/* What was typed there, and a call under way, outlast a look at the log or the charts. */}
      {hasPlayed && (
        <div style={{ display: Content ? "none" : "contents" }}>
          <ErrorBoundary>
            <Suspense fallback={<Loading />}>
              <Playground service={service} />
            </Suspense>
          </ErrorBoundary>
        </div>
      )}
    </>
  );
}
