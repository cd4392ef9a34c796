import { Alert, Button } from "antd";
import { useEffect, useMemo, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { ApiError } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { problemsOf } from "@/ui/errors";
import { Page } from "@/ui/Page";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useSaveTemplate, useSpecProblems, type OwnScope } from "../queries";
import { runsProgram, type JobTemplate, type TemplateSpec } from "../spec";
import { TemplatePreview } from "../TemplatePreview";
import shared from "../templates.module.css";
import { useFieldText } from "../fieldText";
import { useText } from "../text";
import { useSettled } from "../useSettled";
import { Basics } from "./Basics";
import { ArgumentDetails, InputDetails, OutputDetails } from "./details";
import { draftFrom, specFrom, type Draft } from "./draft";
import { EditingContext, type SpecProblem } from "./editing";
import { FieldSection } from "./FieldSection";
import styles from "./form.module.css";
import { GangSection } from "./GangSection";
import { LeaveGuard, SAVED } from "./LeaveGuard";
import { Environment, Program } from "./Program";
import { useFormText } from "./text";

interface TemplateFormProps {
  start: TemplateSpec;
  /** What a copy is first called. */
  renamed?: Pick<TemplateSpec, "name" | "title">;
  /** The template that gets a new version. Without it, a template is made. */
  base?: JobTemplate;
}

export function TemplateForm({ start, renamed, base }: TemplateFormProps) {
  const [t, words, common, fields] = [useFormText(), useText(), useCommonText(), useFieldText()];
  const project = useProject().name;
  const navigate = useNavigate();
  const [first] = useState((): Draft => ({ ...draftFrom(start), ...renamed }));
  const [draft, setDraft] = useState(first);
  const [scope, setScope] = useState<OwnScope>(base?.scope === "shared" ? "shared" : "project");
  // As it was when the form opened: a later refresh must not hide that someone else has saved meanwhile.
  const [baseVersion] = useState(base?.latest_version);
  const [attempts, setAttempts] = useState(0);
  const spec = useMemo(() => specFrom(draft), [draft]);
  const checked = useSpecProblems(project, useSettled(spec));
  const save = useSaveTemplate(project);
  const form = useRef<HTMLDivElement>(null);

  const refusal = save.variables?.spec === spec ? save.error : null;
  const repeated = draft.environment
    .filter(({ name }, at, all) => all.findIndex((other) => other.name === name) < at)
    .map(({ name }): SpecProblem => {
      return { message: t("repeatedVariable"), fix: "", severity: "error", path: ["environment", name] };
    });
  const found = [...(checked.data ?? []), ...problemsOf(refusal), ...repeated];
  const problems = [...new Map(found.map((one) => [JSON.stringify([one.path, one.message]), one])).values()];
  const errors = problems.filter(({ severity }) => severity === "error");
  const isStale = refusal instanceof ApiError && refusal.status === 409 && base !== undefined && !base.archived;

  useEffect(() => {
    if (attempts) form.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "center", behavior: "smooth" });
  }, [attempts]);

  function submit(version: number | null | undefined) {
    const onError = () => setAttempts((count) => count + 1);
    if (repeated.length) return onError();
    const onSuccess = (saved: JobTemplate) =>
      void navigate(paths.template(project, saved.scope, saved.name), { state: SAVED });
    save.mutate({ scope, spec, baseVersion: version }, { onError, onSuccess });
  }

  const change = (changes: Partial<Draft>) => setDraft((before) => ({ ...before, ...changes }));
  const back = base ? paths.template(project, base.scope, base.name) : paths.templates(project);
  const isContainer = runsProgram(draft);
  return (
    <Page
      fill
      title={words(base ? "newVersion" : "newTemplate")}
      trail={[
        { label: words("title"), to: paths.templates(project) },
        ...(base ? [{ label: base.spec.title || base.name, to: back }] : []),
      ]}
      actions={
        <>
          {attempts > 0 && errors.length > 0 && (
            <span className={shared.error}>{t("problems", { count: errors.length })}</span>
          )}
          <Button onClick={() => void navigate(back)}>{common("cancel")}</Button>
          <Button type="primary" loading={save.isPending} onClick={() => submit(baseVersion)}>
            {baseVersion ? t("saveVersion", { version: baseVersion + 1 }) : t("create")}
          </Button>
        </>
      }
    >
      <EditingContext value={{ draft, change, problems, attempted: attempts > 0 }}>
        <div className={styles.panes}>
          <div ref={form} className={styles.pane}>
            {isStale ? (
              <Alert
                showIcon
                type="warning"
                title={refusal.message}
                action={
                  <Button size="small" onClick={() => submit(null)}>
                    {t("saveAnyway")}
                  </Button>
                }
              />
            ) : (
              !problemsOf(refusal).length && <Refusal error={refusal} />
            )}
            <ProblemList
              problems={errors.filter(({ path }) => !path.length || (path.length === 1 && !PLACED.has(path[0])))}
            />
            <Basics isNew={!base} scope={scope} onScope={setScope} />
            {isContainer && <Program />}
            <FieldSection
              list="arguments"
              kindOf={({ type = "text" }) => fields(`types.${type}`)}
              Details={ArgumentDetails}
            />
            {isContainer && (
              <>
                <FieldSection list="inputs" kindOf={() => t("outputKinds.file")} Details={InputDetails} />
                <FieldSection
                  list="outputs"
                  kindOf={({ kind = "file" }) => t(`outputKinds.${kind}`)}
                  Details={OutputDetails}
                />
                <Environment />
                <GangSection />
              </>
            )}
          </div>
          <div className={styles.pane}>
            <TemplatePreview spec={{ ...spec, arguments: spec.arguments?.filter(({ name }) => name) }} />
          </div>
        </div>
      </EditingContext>
      <LeaveGuard unsaved={draft !== first} />
    </Page>
  );
}

/** The fields that show their own errors. */
const PLACED = new Set<unknown>(["name", "title", "description", "category", "image", "command", "gang"]);
