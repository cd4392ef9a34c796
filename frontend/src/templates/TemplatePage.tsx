import { CopyOutlined, EditOutlined, InboxOutlined } from "@ant-design/icons";
import { Alert, Button, Popconfirm, Tooltip } from "antd";
import { Link, useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { NotFound } from "@/app/RouteFailure";
import { useCan, useMe, useProject } from "@/app/session";
import { useGangText } from "@/gangs/text";
import { useAddress } from "@/ui/address";
import { useReportError } from "@/ui/errors";
import { Page, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { changesBetween } from "./changes";
import { ArgumentRows, InputRows, OutputRows } from "./Declarations";
import { GangRoles } from "./GangRoles";
import { useLocalizedSpec } from "./localizing";
import { componentUrl, useArchiveTemplate, useJobTemplateVersions } from "./queries";
import { ScopeBadge } from "./ScopeBadge";
import { scopeFrom, type JobTemplate, type Scope } from "./spec";
import { TemplateIcon } from "./TemplateIcon";
import { TemplatePreview } from "./TemplatePreview";
import styles from "./templates.module.css";
import { useText } from "./text";

export function TemplatePage() {
  const t = useText();
  const { scope, name = "" } = useParams();
  const known = scopeFrom(scope);
  return known ? <Versions scope={known} name={name} /> : <NotFound title={t("noSuchTemplate")} />;
}

function Versions({ scope, name }: { scope: Scope; name: string }) {
  const t = useText();
  const query = useJobTemplateVersions(useProject().name, scope, name);
  const wanted = useAddress()[0].get("version");
  return (
    <Loaded query={query}>
      {(versions) => {
        const template = versions.find(({ version }) => !wanted || String(version) === wanted);
        return template ? <Shown {...{ template, versions }} /> : <NotFound title={t("noSuchVersion", { wanted })} />;
      }}
    </Loaded>
  );
}

function Shown({ template, versions }: { template: JobTemplate; versions: JobTemplate[] }) {
  const [t, gangs] = [useText(), useGangText()];
  const project = useProject().name;
  const { scope, name, version, latest_version: latest } = template;
  const spec = useLocalizedSpec(template.spec);
  const requests = Object.entries(spec.resources ?? {}).filter(([, amount]) => amount);
  const image = typeof spec.image === "object" ? t("imageFrom", { name: spec.image.inputValue }) : spec.image;
  const facts = [
    [t("identifier"), name],
    [t("image"), image],
    [
      spec.gang ? gangs("each") : t("resources"),
      requests.map(([resource, amount]) => `${resource} ${amount}`).join(", "),
    ],
    [t("digest"), template.component_digest],
    [t("source"), template.component_digest && <a href={componentUrl(project, template)}>component.yaml</a>],
  ] as const;
  return (
    <Page
      title={spec.title ?? name}
      trail={[{ label: t("title"), to: paths.templates(project) }]}
      badge={
        <>
          <ScopeBadge scope={scope} />
          <span className={styles.badge}>v{version}</span>
        </>
      }
      actions={<Actions template={template} />}
    >
      {template.archived && <Alert showIcon type="warning" title={t("isArchived")} />}
      {version < latest && (
        <Alert
          showIcon
          type="info"
          title={t("isOlder", { version })}
          action={<Link to={paths.template(project, scope, name)}>{t("seeNewest", { version: latest })}</Link>}
        />
      )}
      <div className={styles.columns}>
        <div className={styles.column}>
          <section className={`panel ${styles.about}`}>
            <TemplateIcon spec={spec} size={44} />
            <div>
              {spec.description && <p>{spec.description}</p>}
              <dl>
                {facts.map(
                  ([label, text]) =>
                    text && (
                      <div key={label}>
                        <dt>{label}</dt>
                        <dd className="mono">{text}</dd>
                      </div>
                    ),
                )}
              </dl>
            </div>
          </section>
          {spec.gang && <GangRoles gang={spec.gang} />}
          {Boolean(spec.inputs?.length || spec.outputs?.length) && (
            <Section title={t("inputsAndOutputs")}>
              <ul className={styles.declared}>
                <InputRows spec={spec} />
                <OutputRows spec={spec} />
              </ul>
            </Section>
          )}
          {Boolean(spec.arguments?.length) && (
            <Section title={t("arguments")}>
              <ul className={styles.declared}>
                <ArgumentRows spec={spec} />
              </ul>
            </Section>
          )}
          <Section title={t("versions")}>
            <ul className={styles.versions} aria-label={t("versions")}>
              {versions.map((each, at) => (
                <Version key={each.version} template={each} before={versions[at + 1]} current={each === template} />
              ))}
            </ul>
          </Section>
        </div>
        <div className={styles.column}>
          <TemplatePreview key={`${scope}/${name}/${version}`} spec={template.spec} />
        </div>
      </div>
    </Page>
  );
}

function Version({ template, before, current }: { template: JobTemplate; before?: JobTemplate; current: boolean }) {
  const t = useText();
  const { scope, name, version, author, created_at: at } = template;
  const first = t(scope === "builtin" ? "shipped" : template.component_digest ? "firstImport" : "firstVersion");
  return (
    <li>
      <Link to={paths.template(useProject().name, scope, name, { version })} aria-current={current}>
        <strong>v{version}</strong>
        <span>{before ? changesBetween(before.spec, template.spec, t) : first}</span>
        <span className="quiet truncate">
          {author && `${author} · `}
          {at && <Time at={at} />}
        </span>
      </Link>
    </li>
  );
}

function Actions({ template }: { template: JobTemplate }) {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const navigate = useNavigate();
  const archive = useArchiveTemplate(project, template);
  const onError = useReportError();
  const { scope, name, version, archived } = template;
  const noCopy = !useCan("developer") && common("needsDeveloper");
  const isAdmin = useMe().is_admin;
  const noChange = noCopy || (scope === "shared" && !isAdmin && t("needsAdmin"));
  const open = (mode: string) => void navigate(paths.newTemplate(project, { mode, scope, name, version }));
  return (
    <>
      {scope !== "builtin" && !archived && (
        <Popconfirm
          title={t("archiveQuestion")}
          description={t("archiveExplained")}
          okText={t("archive")}
          disabled={Boolean(noChange)}
          onConfirm={() => archive.mutate(true, { onError })}
        >
          <Button icon={<InboxOutlined aria-hidden />} disabled={Boolean(noChange)} title={noChange || undefined}>
            {t("archive")}
          </Button>
        </Popconfirm>
      )}
      <Tooltip title={noCopy}>
        <Button
          type={scope === "builtin" ? "primary" : "default"}
          icon={<CopyOutlined aria-hidden />}
          disabled={Boolean(noCopy)}
          onClick={() => open("copy")}
        >
          {t("makeCopy")}
        </Button>
      </Tooltip>
      {scope !== "builtin" && (
        <Tooltip title={noChange}>
          <Button
            type="primary"
            icon={!archived && <EditOutlined aria-hidden />}
            disabled={Boolean(noChange)}
            onClick={() => (archived ? archive.mutate(false, { onError }) : open("version"))}
          >
            {t(archived ? "restore" : "newVersion")}
          </Button>
        </Tooltip>
      )}
    </>
  );
}
