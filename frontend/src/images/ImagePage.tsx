import { Typography } from "antd";
import { Link, Navigate, useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { formatBytes } from "@/ui/format";
import { Page, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { DebugButton, ImageMenu } from "./buttons";
import styles from "./images.module.css";
import { type Build, type Image, useCatalogue, useHistory, useImage } from "./queries";
import { recipeOf } from "./recipes";
import { shortName, withoutDigest } from "./references";
import { useText } from "./text";

export function ImagePage() {
  const project = useProject().name;
  return (
    <Loaded query={useImage(Number(useParams().image))}>
      {(image) =>
        image.project === project ? (
          <Details image={image} />
        ) : (
          <Navigate replace to={paths.image(image.project, image.id)} />
        )
      }
    </Loaded>
  );
}

function Details({ image }: { image: Image }) {
  const t = useText();
  const navigate = useNavigate();
  const history = useHistory(image.id);
  const { project, reference, build } = image;
  const copyable = (text: string) => (
    <Typography.Text copyable className="mono">
      {text}
    </Typography.Text>
  );
  const facts = [
    [t("reference"), copyable(reference)],
    [t("digest"), build?.digest && copyable(build.digest)],
    [t("size"), build?.size && formatBytes(build.size)],
    [t("platform"), build?.platform],
    [t("author"), image.created_by],
    [t("created"), <Time at={image.created_at} />],
  ] as const;
  return (
    <Page
      title={shortName(reference)}
      trail={[{ label: t("title"), to: paths.images(project) }]}
      description={image.description}
      actions={
        <>
          <DebugButton type="primary" image={reference} />
          <ImageMenu image={image} onRemoved={() => void navigate(paths.images(project))} />
        </>
      }
    >
      <dl className={`panel ${styles.facts}`}>
        {facts
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <div key={label}>
              <dt className="quiet">{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      <Section title={t("history")}>
        <Loaded query={history}>
          {({ builds, base }) => (
            <ol className={styles.chain} aria-label={t("history")}>
              {builds.map((each) => (
                <Ancestor key={each.id} build={each} shown={image} />
              ))}
              <li>
                <strong className="mono">{withoutDigest(base)}</strong>
                <p className="quiet">{t("madeElsewhere")}</p>
              </li>
            </ol>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

function Ancestor({ build, shown }: { build: Build; shown: Image }) {
  const t = useText();
  const { id, project, reference, method, layer_size: size } = build;
  const listed = useCatalogue().data?.find((image) => image.reference === reference && image.id !== shown.id);
  const { apt = [], pip = [] } = recipeOf(build);
  const name = <strong className="mono">{shortName(reference)}</strong>;
  return (
    <li>
      {listed ? <Link to={paths.image(project, listed.id)}>{name}</Link> : name}
      {size !== null && <span className={styles.added}>+{formatBytes(size)}</span>}
      {build.description && <p>{build.description}</p>}
      {apt.length + pip.length > 0 && <p className="mono truncate">{[...apt, ...pip].join(", ")}</p>}
      <p className="quiet">
        {t(`method.${method}`)} · {build.created_by} · <Time at={build.created_at} /> ·{" "}
        <Link to={paths.build(project, id)}>{t("tabs.log")}</Link>
      </p>
    </li>
  );
}
