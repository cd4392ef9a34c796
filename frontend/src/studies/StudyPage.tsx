import { AimOutlined, CalendarOutlined, FieldTimeOutlined, PlayCircleOutlined, UserOutlined } from "@ant-design/icons";
import { lazy, Suspense, useCallback, useEffect, useEffectEvent, useMemo, useState } from "react";
import { Link, Navigate, useLocation, useParams } from "react-router";
import { ApiError } from "@/api/client";
import { paths } from "@/app/paths";
import { NotFound } from "@/app/RouteFailure";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Fact, Facts } from "@/ui/Facts";
import { formatDuration } from "@/ui/format";
import { Page } from "@/ui/Page";
import { ErrorBoundary, Loaded, Loading } from "@/ui/states";
import { Time } from "@/ui/time";
import { useRanges, withinRanges } from "./charts/axes";
import { DefinitionDrawer } from "./DefinitionDrawer";
import { StateMark } from "./marks";
import { hasEnded, type Study } from "./model";
import { useCoordinates, useLiveStudy, type LiveStudy } from "./queries";
import styles from "./studies.module.css";
import { StudyActions } from "./StudyActions";
import { BestPanel, ProgressPanel, StudyBanner } from "./Summary";
import { useSamplerName, useText } from "./text";
import { TrialDrawer } from "./TrialDrawer";
import { Trials } from "./Trials";

const Charts = lazy(() => import("./charts/Charts"));

export function StudyPage() {
  const t = useText();
  const { study = "" } = useParams();
  return /^[1-9]\d{0,8}$/.test(study) ? (
    <FoundStudy key={study} id={Number(study)} />
  ) : (
    <NotFound title={t("noSuchStudy")} />
  );
}

function FoundStudy({ id }: { id: number }) {
  const t = useText();
  const project = useProject().name;
  const { search } = useLocation();
  const query = useLiveStudy(id);
  if (query.error instanceof ApiError && query.error.status === 404) return <NotFound title={t("noSuchStudy")} />;
  return (
    <Loaded query={query}>
      {(live) =>
        live.study.project === project ? (
          <Details {...live} connected={!query.error} />
        ) : (
          <Navigate replace to={paths.study(live.study.project, id) + search} />
        )
      }
    </Loaded>
  );
}

/** The value as it was at the last beat, so that the charts of a busy study are not read at each change. */
function useSampled(value: number, milliseconds: number | null): number {
  const [sampled, setSampled] = useState(value);
  const sample = useEffectEvent(() => setSampled(value));
  useEffect(() => {
    if (milliseconds === null) return;
    const timer = setInterval(sample, milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  if (milliseconds === null && sampled !== value) setSampled(value);
  return sampled;
}

function Details({ study, trials, connected }: LiveStudy & { connected: boolean }) {
  const t = useText();
  const [address, change] = useAddress();
  const beat = hasEnded(study) || !trials.length ? null : 2000 * Math.ceil(trials.length / 1000);
  const version = useSampled(study.revision, beat);
  const coordinates = useCoordinates(study.id, useSampled(study.counts.succeeded, beat));
  const [ranges] = useRanges();
  const brushed = useMemo(() => coordinates.data && withinRanges(coordinates.data, ranges), [coordinates.data, ranges]);
  const { description } = study.spec;
  const opened = trials.find(({ number }) => String(number) === address.get("trial"));
  const open = useCallback((number: number | null) => change({ trial: number?.toString() }), [change]);
  return (
    <Page
      title={study.name}
      trail={[{ label: t("title"), to: paths.studies(study.project) }]}
      badge={
        <span role="status" aria-label={t("stateOfStudy")} className={styles.badge}>
          <StateMark state={study.state} />
        </span>
      }
      description={
        <>
          <StudyFacts study={study} connected={connected} />
          {typeof description === "string" && <p className={styles.description}>{description}</p>}
        </>
      }
      actions={<StudyActions study={study} />}
    >
      <StudyBanner study={study} />
      <div className={styles.summary}>
        <BestPanel study={study} onOpen={open} />
        <ProgressPanel study={study} />
      </div>
      {(hasEnded(study) ? study.counts.succeeded + study.counts.pruned : trials.length) > 0 && (
        <ErrorBoundary>
          <Suspense
            fallback={
              <div className={styles.chartsToCome}>
                <Loading />
              </div>
            }
          >
            <Charts {...{ study, trials, version, coordinates, brushed }} onOpen={open} />
          </Suspense>
        </ErrorBoundary>
      )}
      <Trials {...{ study, trials, brushed }} onOpen={open} />
      {opened && <TrialDrawer study={study} trial={opened} version={version} onClose={() => open(null)} />}
      {address.get("show") === "definition" && (
        <DefinitionDrawer study={study} onClose={() => change({ show: null })} />
      )}
    </Page>
  );
}

function StudyFacts({ study, connected }: { study: Study; connected: boolean }) {
  const [t, samplerName] = [useText(), useSamplerName()];
  const { project, task, creator } = study;
  return (
    <Facts connected={connected}>
      <Fact icon={<AimOutlined />} label={t("sampler.title")}>
        {samplerName(study.sampler)}
      </Fact>
      <Fact icon={<FieldTimeOutlined />} label={t("duration")}>
        <span className="numeric">{formatDuration(study.elapsed_seconds * 1000)}</span>
      </Fact>
      <Fact icon={<CalendarOutlined />} label={t("created")}>
        <Time at={study.created_at} />
      </Fact>
      {creator && (
        <Fact icon={<UserOutlined />} label={t("creator")}>
          {creator}
        </Fact>
      )}
      {task && (
        <Fact icon={<PlayCircleOutlined />} label={t("run")}>
          <Link to={paths.run(project, task.run_id, { task: task.node_id ?? undefined })}>
            {t("inRun", { name: task.run_name })}
          </Link>
        </Fact>
      )}
    </Facts>
  );
}
