import { LoadingOutlined, SyncOutlined, WarningOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Link, useParams } from "react-router";
import { useLanguage } from "@/app/i18n";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { Banner } from "@/ui/Banner";
import { useReportError } from "@/ui/errors";
import { Page, Section } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { secondsText } from "@/ui/SecondsInput";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import styles from "./features.module.css";
import { History } from "./History";
import { DataLink, FreshnessTag } from "./marks";
import { MoreActions } from "./MoreActions";
import { type FeatureView, useMaterialize, useOnlineState, useRefresh, useRunUntilEnded, useView } from "./queries";
import { useText } from "./text";
import { TrainingSetButton } from "./TrainingSetDialog";
import { Users } from "./Users";
import { Values } from "./Values";

export function ViewPage() {
  return <Loaded query={useView(useParams().view ?? "")}>{(view) => <Shown key={view.name} view={view} />}</Loaded>;
}

function Shown({ view }: { view: FeatureView }) {
  const [t, project, needsRole, report] = [useText(), useProject().name, useNeedsRole(), useReportError()];
  const materializing = useMaterialize(view.name);
  const materialize = (full: boolean) => materializing.mutate(full, { onError: report });
  const run = materializing.data?.run.id;
  return (
    <Page
      title={view.name}
      trail={[{ label: useAppText()("features"), to: paths.features(project) }]}
      badge={<FreshnessTag view={view} />}
      description={view.description}
      actions={
        <>
          <TrainingSetButton view={view.name} />
          <Button
            type="primary"
            icon={<SyncOutlined aria-hidden />}
            loading={materializing.isPending}
            onClick={() => materialize(false)}
            {...needsRole}
          >
            {t("materialize")}
          </Button>
          <MoreActions view={view} onRewrite={() => materialize(true)} />
        </>
      }
    >
      {run ? <Running key={run} id={run} onDone={materializing.reset} /> : <Staleness view={view} />}
      <div className={styles.columns}>
        <div>
          <Values key={view.revision} view={view} />
          <History view={view.name} />
        </div>
        <div>
          <Details view={view} />
          <Users view={view} />
        </div>
      </div>
    </Page>
  );
}

/** A run that fails stays, since it may have failed before it could record that with the view. */
function Running({ id, onDone }: { id: string; onDone: () => void }) {
  const [t, project, refresh, run] = [useText(), useProject().name, useRefresh(), useRunUntilEnded(id).data];
  const hasEnded = Boolean(run?.finished_at);
  const end = useEffectEvent(() => void refresh().then(() => run?.phase === "Succeeded" && onDone()));
  useEffect(() => {
    if (hasEnded) end();
  }, [hasEnded]);
  const hasFailed = hasEnded && run?.phase !== "Succeeded";
  return (
    <div className={`panel ${styles.notice}`}>
      <Banner
        label={t("freshness")}
        tone={hasFailed ? "danger" : "info"}
        icon={hasFailed ? <WarningOutlined aria-hidden /> : <LoadingOutlined aria-hidden />}
        cause={t(hasFailed ? "advice.failed" : "materializing")}
        nextStep={run?.cause}
      >
        {" "}
        <Link to={paths.run(project, id)}>{t("openRun")}</Link>
      </Banner>
    </div>
  );
}

function Staleness({ view }: { view: FeatureView }) {
  const [t, language, online] = [useText(), useLanguage(), useOnlineState(view).data];
  const { reason, state, cause } = view.freshness;
  const outage = online?.keys === null && online.problem;
  if (reason === "fresh" && !outage) return null;
  return (
    <div className={`panel ${styles.notice}`}>
      <Banner
        label={t("freshness")}
        tone={outage || reason === "failed" || reason === "emptied" ? "danger" : state === "never" ? "info" : "warning"}
        icon={<WarningOutlined aria-hidden />}
        cause={outage || (language === "en" || reason === "fresh" ? cause : t(`advice.${reason}`))}
      />
    </div>
  );
}

function Details({ view }: { view: FeatureView }) {
  const [t, common, project, online] = [useText(), useCommonText(), useProject().name, useOnlineState(view).data];
  const { last_success_at: last, newest_event_at: newest, next_due_at: due } = view.freshness;
  const schedule = view.schedule !== null && (
    <Link className="mono" to={paths.schedule(project, view.schedule)}>
      {view.cron}
    </Link>
  );
  const facts: [string, ReactNode][] = [
    [t("materialized"), last && <Time at={last} />],
    [t("newestEvent"), newest && <Time at={newest} />],
    [t("schedule"), schedule || t("byHand")],
    [t("nextDue"), due && <Time at={due} />],
    [t("ttl"), view.ttl_seconds ? secondsText(common, view.ttl_seconds) : t("forEver")],
    [t("store.title"), online && t(`store.${online.store}`)],
    [t("store.keys"), online?.keys?.toLocaleString()],
    [t("entity.title"), `${view.entity} (${view.key_columns.join(", ")})`],
    [t("data"), <DataLink key="data" view={view} />],
    [t("view.query"), view.query && <code>{view.query}</code>],
    [t("eventTime"), view.time_column],
    [t("knownTime"), view.known_column],
    [t("zone"), view.timezone],
  ];
  return (
    <Section title={t("details")}>
      <dl className={styles.details}>
        {facts.map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Section>
  );
}
