import { Progress } from "antd";
import { lazy, type ReactNode, Suspense } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { Banner } from "@/ui/Banner";
import { formatBytes } from "@/ui/format";
import { phaseLook, StateTag } from "@/ui/Phase";
import { Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import styles from "./images.module.css";
import { type Build, isUnderWay, useCatalogue } from "./queries";
import { shortName } from "./references";
import { useText } from "./text";

const TextLog = lazy(() => import("@/runs/log/TextLog"));
const TONES = { Pending: "info", Running: "info", Succeeded: "success", Failed: "danger", Cancelled: "plain" } as const;
const lookOf = ({ phase }: Build) => phaseLook(phase === "Cancelled" ? "Omitted" : phase);

export function BuildPhase({ build }: { build: Build }) {
  const t = useText();
  const common = useCommonText();
  const { phase } = build;
  const name = phase === "Cancelled" ? t("cancelled") : common(`phase.${phase}`);
  return <StateTag phase={phase} look={lookOf(build)} name={name} />;
}

/** What it is doing, what it made, or why it made nothing. */
export function BuildBanner({ build, children }: { build: Build; children?: ReactNode }) {
  const t = useText();
  const { phase, step, reference, done_bytes: done, total_bytes: total } = build;
  const image = useCatalogue().data?.find((each) => each.reference === reference);
  const { Icon, colour } = lookOf(build);
  const isSave = build.method === "shell";
  const [first, ...rest] = (build.cause ?? "").split("\n");
  const made = t(isSave ? "save.done" : "build.done", { name: shortName(reference) });

  const measured =
    isUnderWay(build) && total ? (
      <div className={styles.measure}>
        <Progress percent={(100 * (done ?? 0)) / total} size="small" showInfo={false} status="normal" />
        <span className="quiet numeric" aria-hidden>
          {formatBytes(done ?? 0)} / {formatBytes(total)}
        </span>
      </div>
    ) : null;
  return (
    <Banner
      label={t(isSave ? "save.label" : "build.label")}
      tone={TONES[phase]}
      icon={<Icon aria-hidden style={{ color: colour }} />}
      cause={phase === "Succeeded" ? made : first || step || t("waiting")}
      nextStep={phase === "Succeeded" ? t(isSave ? "save.next" : "build.next") : null}
      aside={measured}
    >
      {rest.length > 0 && <pre className={styles.quoted}>{rest.join("\n")}</pre>}
      {phase === "Succeeded" && image && <Link to={paths.image(build.project, image.id)}>{t("showImage")}</Link>}
      {children}
    </Banner>
  );
}

export function BuildLog({ build, text }: { build: Build; text: string | undefined }) {
  return (
    <Suspense fallback={<Loading />}>
      <TextLog text={text} complete={!isUnderWay(build)} fileName={`build-${build.id}.log`} />
    </Suspense>
  );
}
